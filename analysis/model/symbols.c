#include "model/symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"
#include "model/address_map.h"
#include "model/debug_info.h"
#include "model/demangle.h"

enum { MAX_BUILD_ID_BYTES = 64 };

struct mt_symbols {
    Dwfl *session;
    Dwfl_Module *module;
    mt_text_pool **texts;
    mt_address_map symbol_map, variant_map; /* to a symbol's index */
    mt_spelling spelling;
    mt_debug_info *debug_info; /* NULL where lines are of no use */
};

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

static bool has_build_id(Dwfl_Module *module, const char *expected)
{
    const unsigned char *bits;
    GElf_Addr address;
    int length = dwfl_module_build_id(module, &bits, &address);
    char text[2 * MAX_BUILD_ID_BYTES + 1] = "";
    for (int i = 0; i < length && i < MAX_BUILD_ID_BYTES; i++)
        sprintf(text + 2 * i, "%02x", bits[i]);
    return strcasecmp(text, expected) == 0;
}

/* Of several names for one function: `malloc` before `__libc_malloc`, `open` before `open64`. */
static int64_t weight_of(const char *name, const GElf_Sym *symbol)
{
    int64_t oddness = (int64_t)(strspn(name, "_") * MT_NAME_SIZE + strcspn(name, "@"));
    return !symbol->st_size
               ? INT32_MIN
               : -oddness - (GELF_ST_BIND(symbol->st_info) == STB_LOCAL) * MT_NAME_SIZE;
}

/* Each processor has its own variant of memcpy, sin and the like, which a stripped C library does
 * not name. Where that library is this process's too, the dynamic linker tells the one for this
 * machine. */
static mt_status add_variant(mt_symbols *symbols, void *library, const char *name, int64_t priority,
                             int index)
{
    char plain[MT_NAME_SIZE];
    mt_demangle(name, MT_SPELT_IN_SOURCE, plain);
    struct link_map *loaded;
    uintptr_t address = (uintptr_t)dlsym(library, plain);
    if (!address || dlinfo(library, RTLD_DI_LINKMAP, &loaded) != 0)
        return MT_OK;
    address -= loaded->l_addr;
    return mt_address_map_add(&symbols->variant_map, address, address + 1, priority,
                              (uint64_t)index);
}

/* Assembly code may have symbols without a size. They hold their first byte. */
static mt_status list_symbols(mt_symbols *symbols, void *library)
{
    int count = dwfl_module_getsymtab(symbols->module);
    symbols->spelling = MT_SPELT_BY_ANY;
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(symbols->module, i, &symbol, &start, &section, NULL, NULL);
        if (name && section == SHN_UNDEF && !strncmp(name, "_gfortran_", strlen("_gfortran_")))
            symbols->spelling = MT_SPELT_BY_GFORTRAN;
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_GNU_IFUNC && library)
            MT_TRY(add_variant(symbols, library, name, weight_of(name, &symbol) * count - i, i));
        if (type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && symbol.st_size))
            MT_TRY(mt_address_map_add(&symbols->symbol_map, start, start + MAX(symbol.st_size, 1),
                                      weight_of(name, &symbol) * count - i, (uint64_t)i));
    }
    mt_address_map_sort(&symbols->symbol_map);
    mt_address_map_sort(&symbols->variant_map);
    return MT_OK;
}

/* It is on every stack, and inflating its debugging information takes longer than most merges. */
static bool is_c_library(const char *path)
{
    static const char *const names[] = {"libc.so",    "libc-2.",  "libm.so", "libm-2.", "libmvec.",
                                        "libpthread", "ld-linux", "ld-2.",   "ld64.so"};
    for (size_t i = 0; i < MT_COUNT(names); i++)
        if (!strncmp(basename(path), names[i], strlen(names[i])))
            return true;
    return false;
}

static mt_status load(mt_symbols *symbols, const char *path, const char *build_id,
                      int64_t launch_epoch_ns)
{
    struct stat info;
    if (stat(path, &info) != 0 || access(path, R_OK) != 0)
        return mt_fail(MT_ERR_NOT_FOUND, "cannot be read (%m)");
    /* With this unset, libdw asks no server for debugging information. */
    unsetenv("DEBUGINFOD_URLS");
    if (S_ISREG(info.st_mode) && (symbols->session = dwfl_begin(&callbacks))) {
        symbols->module = dwfl_report_elf(symbols->session, path, path, -1, 0, true);
        dwfl_report_end(symbols->session, NULL, NULL);
    }
    if (!symbols->module)
        return mt_fail(MT_ERR_CORRUPT, "is not a program or library");
    bool newer = launch_epoch_ns > 0 &&
                 info.st_mtim.tv_sec * 1e9L + info.st_mtim.tv_nsec > (long double)launch_epoch_ns;
    if (!has_build_id(symbols->module, build_id) || (!*build_id && newer))
        return mt_fail(MT_ERR_CONFLICT, "was rebuilt after the run");
    void *library = is_c_library(path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    mt_status status = list_symbols(symbols, library);
    if (library)
        dlclose(library);
    MT_TRY(status);
    return is_c_library(path)
               ? MT_OK
               : mt_debug_info_open(symbols->module, symbols->texts, &symbols->debug_info);
}

mt_status mt_symbols_open(const char *path, const char *build_id, int64_t launch_epoch_ns,
                          mt_text_pool **texts, mt_symbols **symbols)
{
    *symbols = calloc(1, sizeof **symbols);
    if (!*symbols)
        return mt_fail_memory();
    (*symbols)->texts = texts;
    mt_status status = load(*symbols, path, build_id, launch_epoch_ns);
    if (status != MT_OK) {
        mt_symbols_close(*symbols);
        *symbols = NULL;
    }
    return status;
}

void mt_symbols_close(mt_symbols *symbols)
{
    if (!symbols)
        return;
    mt_debug_info_close(symbols->debug_info);
    dwfl_end(symbols->session);
    free(symbols->symbol_map.rows);
    free(symbols->variant_map.rows);
    free(symbols);
}

/* The linker's own code for calls between files, which has no symbols. */
static bool is_linker_stub(mt_symbols *symbols, Dwarf_Addr address)
{
    Dwarf_Addr bias;
    Elf *file = dwfl_module_getelf(symbols->module, &bias);
    size_t names;
    if (!file || elf_getshdrstrndx(file, &names) != 0)
        return false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            address - bias - header.sh_addr < header.sh_size) {
            const char *name = elf_strptr(file, names, header.sh_name);
            return name && !strncmp(name, ".plt", strlen(".plt"));
        }
    return false;
}

static bool is_entry_point(mt_symbols *symbols, uint64_t start)
{
    Dwarf_Addr bias;
    GElf_Ehdr head;
    return start && gelf_getehdr(dwfl_module_getelf(symbols->module, &bias), &head) &&
           head.e_entry + bias == start;
}

static const char *symbol_at(mt_symbols *symbols, uint64_t address, uint64_t *start)
{
    const mt_address_range *range = mt_address_map_find(&symbols->variant_map, *start);
    if (!range)
        range = mt_address_map_find(&symbols->symbol_map, address);
    if (!range && *start && (range = mt_address_map_find(&symbols->symbol_map, *start)) &&
        (range->low != *start || range->high != *start + 1))
        range = NULL;
    GElf_Sym symbol;
    *start = 0;
    return range ? dwfl_module_getsym_info(symbols->module, (int)range->value, &symbol, start, NULL,
                                           NULL, NULL)
                 : NULL;
}

mt_status mt_symbols_find(mt_symbols *symbols, uint64_t address, uint64_t *start,
                          mt_source_functions *functions)
{
    size_t first = functions->count;
    uint64_t unwind_start = *start;
    const char *symbol = symbol_at(symbols, address, start);
    if (symbols->debug_info)
        MT_TRY(mt_debug_info_find(symbols->debug_info, address, symbol, functions));
    if (functions->count == first)
        MT_TRY(MT_APPEND(functions, .file = "", .function_file = ""));
    mt_source_function *outermost = &functions->rows[first];
    if (!outermost->name && symbol) {
        char name[MT_NAME_SIZE];
        mt_demangle(symbol, symbols->spelling, name);
        if (!(outermost->name = mt_pool_copy(symbols->texts, name, SIZE_MAX)))
            return mt_fail_memory();
    }
    if (!outermost->name && is_entry_point(symbols, unwind_start))
        outermost->name = "_start";
    /* Only the unwind data of a signal's return begin at the address before its code. */
    if (!outermost->name && !symbols->debug_info && address == unwind_start && address % 16 == 15)
        outermost->name = "[signal]";
    if (!outermost->name && is_linker_stub(symbols, address))
        outermost->name = "[linker stub]";
    return MT_OK;
}
