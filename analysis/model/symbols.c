#include "model/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"
#include "model/address_map.h"

enum { MAX_SCOPE_DEPTH = 128, MAX_NAME_BYTES = 1024, MAX_BUILD_ID_BYTES = 64 };

/* Of the C++ ABI, which has no C header. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

typedef struct {
    Dwarf_Die *die;
    Dwarf_Addr bias;
    bool is_listed;
    mt_address_map map; /* to rows of `functions` */
} unit;

/* libdw's own look-ups by address each go through a whole table. */
struct mt_symbols {
    Dwfl *session;
    Dwfl_Module *module;
    mt_address_map symbol_map, unit_map; /* to a symbol's index, and to a row of `units` */
    MT_ARRAY(unit) units;
    MT_ARRAY(Dwarf_Die) functions;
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

/* Of several names for one function, the global one that comes first is taken. */
static mt_status list_symbols(mt_symbols *symbols)
{
    int count = dwfl_module_getsymtab(symbols->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(symbols->module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !*name || section == SHN_UNDEF)
            continue;
        int type = GELF_ST_TYPE(symbol.st_info), binding = GELF_ST_BIND(symbol.st_info);
        int64_t weight = binding == STB_GLOBAL ? 2 : binding == STB_WEAK;
        if (type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE)
            MT_TRY(mt_address_map_add(&symbols->symbol_map, start, start + symbol.st_size,
                                      weight * count - i, (uint64_t)i));
    }
    mt_address_map_sort(&symbols->symbol_map);
    return MT_OK;
}

static mt_status add_ranges(mt_address_map *map, Dwarf_Die *die, Dwarf_Addr bias, int64_t priority,
                            size_t row)
{
    Dwarf_Addr base, low, high;
    /* Code that the linker has dropped is left at address 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &low, &high)) > 0;)
        if (low > 0)
            MT_TRY(mt_address_map_add(map, low + bias, high + bias, priority, row));
    return MT_OK;
}

/* Clang writes no table from addresses to units, so each unit is asked. */
static mt_status list_units(mt_symbols *symbols)
{
    Dwarf_Addr bias;
    for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(symbols->module, die, &bias));) {
        size_t row = symbols->units.count;
        MT_TRY(MT_APPEND(&symbols->units, .die = die, .bias = bias));
        MT_TRY(add_ranges(&symbols->unit_map, die, bias, -(int64_t)row, row));
    }
    mt_address_map_sort(&symbols->unit_map);
    return MT_OK;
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
    MT_TRY(list_symbols(symbols));
    return list_units(symbols);
}

mt_status mt_symbols_open(const char *path, const char *build_id, int64_t launch_epoch_ns,
                          mt_symbols **symbols)
{
    *symbols = calloc(1, sizeof **symbols);
    if (!*symbols)
        return mt_fail_memory();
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
    dwfl_end(symbols->session);
    MT_EACH (each, &symbols->units)
        free(each->map.rows);
    free(symbols->units.rows);
    free(symbols->functions.rows);
    free(symbols->symbol_map.rows);
    free(symbols->unit_map.rows);
    free(symbols);
}

/* "void ns::f<int>(int) const [clone .cold]" becomes "ns::f<int>". */
static const char *without_signature(char *name)
{
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            break;
        }
    }
    const char *start = name, *end = strstr(name, "operator");
    depth = 0;
    for (const char *at = name; *at && at != end; at++) {
        depth += !!strchr("<({[", *at) - !!strchr(">)}]", *at);
        if (*at == ' ' && depth == 0)
            start = at + 1;
    }
    return start;
}

/* The name as its author wrote it. */
static const char *source_name(const char *symbol, mt_text_pool **texts)
{
    /* The compiler's copies (f.constprop.0, f._omp_fn.1) and symbol versions (f@V1). */
    char name[MAX_NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(symbol + 1, ".@") + 1, symbol);
    char *demangled = strncmp(name, "_Z", 2) ? NULL : __cxa_demangle(name, NULL, NULL, NULL);
    if (demangled) {
        const char *copy = mt_pool_copy(texts, without_signature(demangled), MAX_NAME_BYTES);
        free(demangled);
        return copy;
    }
    const char *procedure = strncmp(name, "__", 2) ? NULL : strstr(name + 2, "_MOD_");
    if (procedure)
        return mt_pool_print(texts, "%.*s::%s", (int)(procedure - name - 2), name + 2,
                             procedure + 5);
    return mt_pool_copy(texts, name, MAX_NAME_BYTES);
}

/* Inlined ones too. dwarf_getscopes does not look into namespaces, Fortran modules or the hosts of
 * contained procedures. */
static mt_status list_functions(mt_symbols *symbols, unit *owner, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    if (depth > MAX_SCOPE_DEPTH || dwarf_child(scope, &child) != 0)
        return MT_OK;
    do {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (!is_function && tag != DW_TAG_namespace && tag != DW_TAG_module &&
            tag != DW_TAG_lexical_block && tag != DW_TAG_try_block && tag != DW_TAG_catch_block)
            continue;
        size_t row = symbols->functions.count, ranges = owner->map.count;
        if (is_function)
            MT_TRY(add_ranges(&owner->map, &child, owner->bias,
                              (int64_t)depth * INT32_MAX - (int64_t)row, row));
        if (owner->map.count > ranges) {
            if (!mt_array_push(&symbols->functions))
                return mt_fail_memory();
            symbols->functions.rows[row] = child;
        }
        MT_TRY(list_functions(symbols, owner, &child, depth + 1));
    } while (dwarf_siblingof(&child, &child) == 0);
    return MT_OK;
}

/* The innermost that holds the address, or NULL. */
static Dwarf_Die *find_function(mt_symbols *symbols, unit *owner, Dwarf_Addr address)
{
    if (!owner->is_listed) {
        owner->is_listed = true;
        if (list_functions(symbols, owner, owner->die, 0) != MT_OK)
            owner->map.count = 0;
        mt_address_map_sort(&owner->map);
    }
    const mt_address_range *range = mt_address_map_find(&owner->map, address);
    return range ? &symbols->functions.rows[range->value] : NULL;
}

static const char *function_name(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    if (linkage && (strncmp(linkage, "_Z", 2) == 0 || strstr(linkage, "_MOD_")))
        return linkage;
    return dwarf_diename(function);
}

static void find_line(Dwarf_Die *die, Dwarf_Addr address, mt_text_pool **texts, mt_place *place)
{
    Dwarf_Line *line = dwarf_getsrc_die(die, address);
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    int number;
    if (!file || dwarf_lineno(line, &number) != 0 || number <= 0)
        return;
    file = mt_pool_copy(texts, file, MAX_NAME_BYTES);
    if (file) {
        place->file = file;
        place->line = number;
    }
}

void mt_symbols_find(mt_symbols *symbols, uint64_t return_address, mt_text_pool **texts,
                     mt_place *place)
{
    /* The return address may already belong to the next line, or the next function. */
    Dwarf_Addr address = return_address - 1;
    const char *name = NULL;
    const mt_address_range *range = mt_address_map_find(&symbols->unit_map, address);
    if (range) {
        unit *owner = &symbols->units.rows[range->value];
        find_line(owner->die, address - owner->bias, texts, place);
        Dwarf_Die *function = find_function(symbols, owner, address);
        name = function ? function_name(function) : NULL;
    }
    if ((range = mt_address_map_find(&symbols->symbol_map, address))) {
        GElf_Sym symbol;
        GElf_Addr start;
        if (!name)
            name = dwfl_module_getsym_info(symbols->module, (int)range->value, &symbol, &start,
                                           NULL, NULL, NULL);
        place->offset = place->line ? 0 : (uint32_t)(return_address - range->low);
    }
    if (name && *name && (name = source_name(name, texts)))
        place->caller = name;
}
