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

#include "base/clock.h"

enum { MAX_SCOPE_DEPTH = 128, MAX_NAME_BYTES = 1024, MAX_BUILD_ID_BYTES = 64 };

/* Of the C++ ABI, which has no C header. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

struct mt_symbols {
    Dwfl *session;
    Dwfl_Module *module;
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
    return MT_OK;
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
    if (symbols)
        dwfl_end(symbols->session);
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

/* The innermost function, inlined or not, that holds the address. dwarf_getscopes does not look
 * into namespaces, Fortran modules or the hosts of contained procedures. */
static bool find_function(Dwarf_Die *scope, Dwarf_Addr address, int depth, Dwarf_Die *function)
{
    Dwarf_Die child;
    if (depth > MAX_SCOPE_DEPTH || dwarf_child(scope, &child) != 0)
        return false;
    do {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (!is_function && tag != DW_TAG_namespace && tag != DW_TAG_module &&
            tag != DW_TAG_lexical_block && tag != DW_TAG_try_block && tag != DW_TAG_catch_block)
            continue;
        if (find_function(&child, address, depth + 1, function))
            return true;
        if (is_function && dwarf_haspc(&child, address) == 1) {
            *function = child;
            return true;
        }
    } while (dwarf_siblingof(&child, &child) == 0);
    return false;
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

/* Clang writes no table from addresses to units, so each unit is asked. */
static Dwarf_Die *find_unit(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) == 1)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) == 1)
            break;
    return unit;
}

static void find_line(Dwarf_Die *unit, Dwarf_Addr address, mt_text_pool **texts, mt_place *place)
{
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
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
    Dwarf_Addr address = return_address - 1, bias;
    const char *name = NULL;
    Dwarf_Die function, *unit = find_unit(symbols->module, address, &bias);
    if (unit) {
        find_line(unit, address - bias, texts, place);
        if (find_function(unit, address - bias, 0, &function))
            name = function_name(&function);
    }
    GElf_Off offset;
    GElf_Sym symbol;
    const char *symbol_name =
        dwfl_module_addrinfo(symbols->module, address, &offset, &symbol, NULL, NULL, NULL);
    /* In a stripped file the nearest symbol is often some other function's. */
    if (symbol_name && offset < symbol.st_size) {
        name = name ? name : symbol_name;
        place->offset = place->line ? 0 : (uint32_t)offset + 1;
    }
    if (name && *name && (name = source_name(name, texts)))
        place->caller = name;
}
