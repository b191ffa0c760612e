#include "model/debug_info.h"

#include <dwarf.h>
#include <stdio.h>
#include <string.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "model/address_map.h"
#include "model/demangle.h"

enum { MAX_SCOPE_DEPTH = 128, NO_SCOPE = -1 };

typedef struct {
    Dwarf_Die *die;
    Dwarf_Addr bias;
    bool is_listed;
    size_t first_scope, scope_count;
    mt_address_map map; /* to rows of `scopes` */
} unit;

/* A function's code, or one place where it was inlined. */
typedef struct {
    Dwarf_Die die;
    int64_t caller;   /* the scope that it is inlined into, or NO_SCOPE */
    const char *name; /* NULL until it is asked for */
} scope;

typedef struct {
    uintptr_t key; /* libdw's text */
    const char *path;
} known_path;

/* libdw's own look-ups by address each go through a whole table. */
struct mt_debug_info {
    mt_text_pool **texts;
    mt_address_map unit_map; /* to rows of `units` */
    MT_ARRAY(unit) units;
    MT_ARRAY(scope) scopes;
    MT_HASH_MAP(known_path) paths;
};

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
mt_status mt_debug_info_open(Dwfl_Module *module, mt_text_pool **texts, mt_debug_info **info)
{
    mt_debug_info *made = *info = calloc(1, sizeof *made);
    if (!made)
        return mt_fail_memory();
    made->texts = texts;
    Dwarf_Addr bias;
    for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(module, die, &bias));) {
        size_t row = made->units.count;
        MT_TRY(MT_APPEND(&made->units, .die = die, .bias = bias));
        MT_TRY(add_ranges(&made->unit_map, die, bias, -(int64_t)row, row));
    }
    mt_address_map_sort(&made->unit_map);
    return MT_OK;
}

void mt_debug_info_close(mt_debug_info *info)
{
    if (!info)
        return;
    MT_EACH (each, &info->units)
        free(each->map.rows);
    free(info->units.rows);
    free(info->scopes.rows);
    free(info->unit_map.rows);
    mt_hash_free(&info->paths);
    free(info);
}

static bool is_type(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
}

/* dwarf_getscopes does not look into namespaces, Fortran modules, the hosts of contained procedures
 * or the types of lambdas. */
static mt_status list_scopes(mt_debug_info *info, unit *owner, Dwarf_Die *parent, int64_t outer,
                             int depth)
{
    Dwarf_Die child;
    if (depth > MAX_SCOPE_DEPTH || dwarf_child(parent, &child) != 0)
        return MT_OK;
    do {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (!is_function && tag != DW_TAG_namespace && tag != DW_TAG_module &&
            tag != DW_TAG_lexical_block && tag != DW_TAG_try_block && tag != DW_TAG_catch_block &&
            !(is_type(tag) && !dwarf_hasattr(&child, DW_AT_name)))
            continue;
        size_t row = info->scopes.count, ranges = owner->map.count;
        if (is_function)
            MT_TRY(add_ranges(&owner->map, &child, owner->bias,
                              (int64_t)depth * INT32_MAX - (int64_t)row, row));
        bool has_code = owner->map.count > ranges;
        if (has_code)
            MT_TRY(MT_APPEND(&info->scopes, .die = child,
                             .caller = tag == DW_TAG_subprogram ? NO_SCOPE : outer));
        MT_TRY(list_scopes(info, owner, &child, has_code ? (int64_t)row : outer, depth + 1));
    } while (dwarf_siblingof(&child, &child) == 0);
    return MT_OK;
}

/* With -gsplit-dwarf the functions are in a file of their own. */
static mt_status list_unit(mt_debug_info *info, unit *owner)
{
    uint8_t type;
    Dwarf_Die split;
    bool is_split = !dwarf_cu_info(owner->die->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
                    type == DW_UT_skeleton && split.addr;
    owner->is_listed = true;
    owner->first_scope = info->scopes.count;
    mt_status status = list_scopes(info, owner, is_split ? &split : owner->die, NO_SCOPE, 0);
    owner->scope_count = info->scopes.count - owner->first_scope;
    mt_address_map_sort(&owner->map);
    return status;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* From the root, unless the compiler was told to hide that. */
static const char *path_of(mt_debug_info *info, const unit *owner, const char *file)
{
    known_path *known = file ? mt_hash_at(&info->paths, (uintptr_t)file) : NULL;
    if (known && !known->path) {
        const char *folder = *file == '/' ? NULL : text_of(owner->die, DW_AT_comp_dir);
        known->path = folder && *folder == '/' ? mt_pool_print(info->texts, "%s/%s", folder, file)
                                               : mt_pool_copy(info->texts, file, SIZE_MAX);
    }
    return known && known->path ? known->path : "";
}

/* dwarf_decl_file takes file 0 for none, which since DWARF 5 it is not. */
static const char *file_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die root;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &root, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&root, &files, NULL) != 0)
        return NULL;
    const char *file = dwarf_filesrc(files, index, NULL, NULL);
    return file && strcmp(file, "???") != 0 ? file : NULL;
}

static int32_t line_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word line;
    bool known = dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &line) == 0;
    return known && line <= INT32_MAX ? (int32_t)line : 0;
}

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    for (int step = 0; step < MAX_SCOPE_DEPTH; step++)
        if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die) &&
            !dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &die))
            break;
    return die;
}

/* Goes down from the unit, at each step into the last child that begins before the target. */
static size_t list_parents(Dwarf_Die *target, Dwarf_Die parents[MAX_SCOPE_DEPTH])
{
    size_t count = 0;
    Dwarf_Die at, next;
    if (!dwarf_diecu(target, &at, NULL, NULL))
        return 0;
    while (count < MAX_SCOPE_DEPTH && dwarf_child(&at, &at) == 0) {
        while (dwarf_siblingof(&at, &next) == 0 && next.addr <= target->addr)
            at = next;
        if (at.addr == target->addr)
            return count;
        parents[count++] = at;
    }
    return 0;
}

/* Only some functions have a symbol that tells their namespace, class or module. */
static void spell(Dwarf_Die *function, int depth, char name[MT_NAME_SIZE])
{
    const char *linkage = text_of(function, DW_AT_linkage_name), *plain = dwarf_diename(function);
    const char *symbol = linkage && mt_is_qualified(linkage) ? linkage : plain ? plain : "";
    char own[MT_NAME_SIZE];
    mt_demangle(symbol, MT_SPELT_IN_SOURCE, own);
    Dwarf_Die declaration = declaration_of(*function), parents[MAX_SCOPE_DEPTH];
    size_t count = mt_is_qualified(symbol) ? 0 : list_parents(&declaration, parents), length = 0;
    bool is_lambda = false;
    for (Dwarf_Die *parent = parents; parent < parents + count && length < MT_NAME_SIZE; parent++) {
        int tag = dwarf_tag(parent);
        const char *part = dwarf_diename(parent);
        if (is_type(tag) && (!part || *part == '<') && !strncmp(own, "operator()", 10)) {
            is_lambda = true;
        } else if (tag == DW_TAG_subprogram && parent + 1 < parents + count && depth < 4) {
            spell(parent, depth + 1, name);
            length = strlen(name);
            length += (size_t)snprintf(name + length, MT_NAME_SIZE - length, "::");
        } else if (part && (is_type(tag) || tag == DW_TAG_namespace || tag == DW_TAG_module)) {
            length += (size_t)snprintf(name + length, MT_NAME_SIZE - length, "%s::", part);
        }
    }
    length = length < MT_NAME_SIZE ? length : 0;
    snprintf(name + length, MT_NAME_SIZE - length, "%s", is_lambda ? "lambda" : own);
}

static bool is_outlined(Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    return name && (strstr(name, "._omp_fn.") || strstr(name, ".omp_outlined") ||
                    !strncmp(name, ".omp_task", strlen(".omp_task")));
}

/* The function that an OpenMP region is written in: GCC puts the region inside it, and with Clang
 * it is the last that begins before the region. */
static Dwarf_Die host_of(mt_debug_info *info, const unit *owner, Dwarf_Die region)
{
    Dwarf_Die declaration = declaration_of(region), parents[MAX_SCOPE_DEPTH], host = region;
    for (size_t count = list_parents(&declaration, parents); count-- > 0;)
        if (dwarf_tag(&parents[count]) == DW_TAG_subprogram && !is_outlined(&parents[count]))
            return parents[count];
    int32_t line = line_of(&region, DW_AT_decl_line), best = 0;
    const char *file = file_of(&region, DW_AT_decl_file);
    for (size_t i = 0; i < owner->scope_count; i++) {
        Dwarf_Die *each = &info->scopes.rows[owner->first_scope + i].die;
        int32_t first = line_of(each, DW_AT_decl_line);
        if (first > best && first <= line && !is_outlined(each) &&
            file_of(each, DW_AT_decl_file) == file) {
            best = first;
            host = *each;
        }
    }
    return host;
}

/* Intrinsics and the standard library's templates count as the line that uses them. */
static bool is_compilers_header(const char *path)
{
    return strstr(path, "/include/c++/") || strstr(path, "/lib/gcc/") ||
           strstr(path, "/lib/clang/") || (strstr(path, "/usr/include/") && strstr(path, "/bits/"));
}

static void describe(mt_debug_info *info, const unit *owner, scope *found, const char *symbol,
                     mt_source_function *function)
{
    Dwarf_Die die = is_outlined(&found->die) ? host_of(info, owner, found->die) : found->die;
    if (!found->name) {
        char name[MT_NAME_SIZE];
        if (found->caller == NO_SCOPE && symbol && mt_is_qualified(symbol))
            mt_demangle(symbol, MT_SPELT_IN_SOURCE, name);
        else
            spell(&die, 0, name);
        found->name = *name ? mt_pool_copy(info->texts, name, SIZE_MAX) : NULL;
    }
    function->name = found->name;
    function->function_file = path_of(info, owner, file_of(&die, DW_AT_decl_file));
    function->first_line = line_of(&die, DW_AT_decl_line);
}

static void reverse_from(mt_source_functions *functions, size_t first)
{
    for (size_t last = functions->count; first + 1 < last; first++, last--) {
        mt_source_function kept = functions->rows[first];
        functions->rows[first] = functions->rows[last - 1];
        functions->rows[last - 1] = kept;
    }
}

static mt_source_function line_at(mt_debug_info *info, const unit *owner, uint64_t address)
{
    Dwarf_Line *line = dwarf_getsrc_die(owner->die, address - owner->bias);
    int number;
    if (!line || dwarf_lineno(line, &number) != 0 || number <= 0)
        return (mt_source_function){.file = "", .function_file = ""};
    return (mt_source_function){.file = path_of(info, owner, dwarf_linesrc(line, NULL, NULL)),
                                .function_file = "",
                                .line = number};
}

/* Clang wraps a region's body in a second function, which it then inlines. */
static bool is_left_out(const mt_debug_info *info, scope *found, const mt_source_function *function)
{
    return found->caller != NO_SCOPE &&
           (is_compilers_header(function->function_file) ||
            (is_outlined(&found->die) && is_outlined(&info->scopes.rows[found->caller].die)));
}

mt_status mt_debug_info_find(mt_debug_info *info, uint64_t address, const char *symbol,
                             mt_source_functions *functions)
{
    const mt_address_range *range = mt_address_map_find(&info->unit_map, address);
    if (!range)
        return MT_OK;
    unit *owner = &info->units.rows[range->value];
    if (!owner->is_listed)
        MT_TRY(list_unit(info, owner));
    mt_source_function next = line_at(info, owner, address);
    if (!(range = mt_address_map_find(&owner->map, address)))
        return MT_APPEND(functions, .file = next.file, .function_file = "", .line = next.line);
    size_t first = functions->count;
    for (int64_t row = (int64_t)range->value; row != NO_SCOPE;) {
        scope *found = &info->scopes.rows[row];
        describe(info, owner, found, symbol, &next);
        bool left_out = is_left_out(info, found, &next);
        if (!left_out)
            MT_TRY(MT_APPEND(functions, next.name, next.file, next.function_file, next.line,
                             next.first_line, false));
        if (!left_out || !is_outlined(&found->die)) {
            next.file = path_of(info, owner, file_of(&found->die, DW_AT_call_file));
            next.line = line_of(&found->die, DW_AT_call_line);
        }
        row = found->caller;
    }
    reverse_from(functions, first);
    return MT_OK;
}
