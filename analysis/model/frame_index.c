#include "model/frame_index.h"

#include <string.h>

#include "base/rows.h"
#include "model/index.h"
#include "model/origin.h"
#include "model/symbols.h"

typedef struct {
    int64_t module;
    uint64_t offset, function_key;
} address_key;

/* Its rows of job->code_addresses. */
typedef struct {
    address_key key;
    size_t first, count;
} address_entry;

typedef struct {
    int32_t parent, routine, line;
    uint32_t flags;
    uint64_t file_hash;
} frame_key;

typedef struct {
    frame_key key;
    int32_t row;
} frame_entry;

/* A module of the rank that is being mapped. */
typedef struct {
    const char *path;
    int32_t row;         /* of job->modules */
    int32_t earlier_row; /* of the earlier job's */
    int32_t number;      /* for `places` */
    bool remembers_lines, remembers_all;
} module_use;

typedef enum { UNTRIED, READABLE, LOST } module_state;

struct mt_frame_index {
    const mt_job *job;
    mt_index *modules;
    MT_HASH_MAP(address_entry) addresses;
    MT_HASH_MAP(frame_entry) frames;
    /* Of a job that is being made. */
    mt_job *growing;
    mt_places **places;
    mt_index *routines;
    MT_HASH_MAP(struct { const char *key; }) texts;
    mt_frame_index *earlier;
    MT_ARRAY(module_state) earlier_modules;
    mt_remembering remembering;
};

static frame_key key_of(const mt_job_frame *frame)
{
    return (frame_key){frame->parent, frame->routine, frame->line, frame->flags,
                       mt_hash_text(frame->file)};
}

/* A module that the job lacks gets a row past its last. */
static mt_status find_module(mt_frame_index *index, const mt_module_row *module, int32_t *row)
{
    size_t found;
    MT_TRY(
        mt_index_find(&index->modules, &found, "%s" MT_AND "%s", module->build_id, module->path));
    *row = (int32_t)found;
    return MT_OK;
}

mt_status mt_frame_index_open(const mt_job *job, mt_frame_index **opened)
{
    mt_frame_index *index = *opened = calloc(1, sizeof *index);
    if (!index)
        return mt_fail_memory();
    index->job = job;
    MT_EACH (module, &job->modules)
        MT_TRY(find_module(index, module, &(int32_t){0}));
    MT_EACH (row, &job->code_addresses) {
        address_entry *entry = mt_hash_at(
            &index->addresses, (address_key){row->module, row->offset, row->function_key});
        if (!entry)
            return mt_fail_memory();
        if (entry->count++ == 0)
            entry->first = (size_t)(row - job->code_addresses.rows);
    }
    MT_EACH (frame, &job->frames) {
        frame_entry *entry = mt_hash_at(&index->frames, key_of(frame));
        if (!entry)
            return mt_fail_memory();
        entry->row = (int32_t)(frame - job->frames.rows);
    }
    return MT_OK;
}

mt_status mt_frame_index_create(mt_job *job, mt_places **places, mt_frame_index **index)
{
    MT_TRY(mt_frame_index_open(job, index));
    (*index)->growing = job;
    (*index)->places = places;
    return MT_OK;
}

mt_status mt_frame_index_is_lost(mt_frame_index *index, const mt_module_row *module, bool *is_lost)
{
    int32_t row;
    MT_TRY(find_module(index->earlier, module, &row));
    module_state *state = mt_array_at(&index->earlier_modules, (size_t)row);
    if (!state)
        return mt_fail_memory();
    if (*state == UNTRIED) {
        mt_symbols *symbols = NULL;
        mt_text_pool *texts = NULL;
        *state =
            mt_symbols_open(module->path, module->build_id,
                            index->earlier->job->info.launch_epoch_ns, &texts, &symbols) == MT_OK
                ? READABLE
                : LOST;
        mt_symbols_close(symbols);
        mt_pool_free(&texts);
    }
    *is_lost = *state == LOST;
    return MT_OK;
}

mt_status mt_frame_index_remember(mt_frame_index *index, const mt_job *earlier, mt_remembering what)
{
    index->remembering = what;
    return mt_frame_index_open(earlier, &index->earlier);
}

static void free_index(mt_frame_index *index)
{
    if (!index)
        return;
    mt_index_free(&index->modules);
    mt_index_free(&index->routines);
    mt_hash_free(&index->addresses);
    mt_hash_free(&index->frames);
    mt_hash_free(&index->texts);
    free(index->earlier_modules.rows);
    free(index);
}

void mt_frame_index_close(mt_frame_index *index)
{
    if (index)
        free_index(index->earlier);
    free_index(index);
}

static mt_status keep_once(mt_frame_index *index, const char *text, const char **kept)
{
    const __typeof__(*index->texts.typed) *known = mt_hash_find(&index->texts, text);
    if (known) {
        *kept = known->key;
        return MT_OK;
    }
    MT_TRY(mt_job_keep(index->growing, text, kept));
    return mt_hash_at(&index->texts, *kept) ? MT_OK : mt_fail_memory();
}

/* A ";" would part a stack's text in the wrong place. */
static mt_status keep_name(mt_job *job, const char *name, const char **kept)
{
    char *copy = mt_pool_copy(&job->texts, name, MT_MAX_TEXT_BYTES);
    if (!copy)
        return mt_fail_memory();
    for (char *at = copy; (at = strchr(at, ';'));)
        *at = ',';
    *kept = copy;
    return MT_OK;
}

static mt_status find_routine(mt_frame_index *index, const char *module,
                              const mt_source_function *function, int32_t *row)
{
    mt_job *job = index->growing;
    size_t found;
    MT_TRY(mt_index_find(&index->routines, &found, "%s" MT_AND "%s" MT_AND "%s", function->name,
                         basename(module), basename(function->function_file)));
    *row = (int32_t)found;
    if (found < job->routines.count)
        return MT_OK;
    MT_TRY(MT_APPEND(&job->routines, .line = function->first_line, .is_named = function->is_named));
    mt_job_routine *routine = &job->routines.rows[found];
    MT_TRY(keep_name(job, function->name, &routine->name));
    MT_TRY(keep_once(index, module, &routine->module));
    MT_TRY(keep_once(index, function->function_file, &routine->file));
    routine->origin = mt_origin_of(routine);
    return MT_OK;
}

static mt_status add_function(mt_frame_index *index, const module_use *module, address_key key,
                              const mt_source_function *function)
{
    int32_t routine;
    const char *file;
    MT_TRY(find_routine(index, module->path, function, &routine));
    MT_TRY(keep_once(index, function->file, &file));
    return MT_APPEND(&index->growing->code_addresses, module->row, routine, key.offset,
                     key.function_key, file, function->line);
}

/* A module that is still there may have got its debugging information since. */
static const address_entry *find_remembered(const mt_frame_index *index, const module_use *module,
                                            address_key key)
{
    if (!module->remembers_lines)
        return NULL;
    key.module = module->earlier_row;
    const address_entry *entry = mt_hash_find(&index->earlier->addresses, key);
    if (!entry || module->remembers_all)
        return entry;
    return index->earlier->job->code_addresses.rows[entry->first].line > 0 ? entry : NULL;
}

static mt_status name_address(mt_frame_index *index, const module_use *module,
                              const mt_frame_row *frame, address_key key)
{
    const address_entry *known = find_remembered(index, module, key);
    for (size_t i = 0; known && i < known->count; i++) {
        const mt_job *earlier = index->earlier->job;
        const mt_job_code_address *row = &earlier->code_addresses.rows[known->first + i];
        const mt_job_routine *routine = &earlier->routines.rows[row->routine];
        mt_source_function function = {.name = routine->name,
                                       .file = row->file,
                                       .function_file = routine->file,
                                       .line = row->line,
                                       .first_line = routine->line,
                                       .is_named = routine->is_named};
        MT_TRY(add_function(index, module, key, &function));
    }
    if (known)
        return MT_OK;
    const mt_source_function *functions;
    size_t count;
    MT_TRY(mt_places_find_frame(index->places, module->number, frame, &functions, &count));
    for (size_t i = 0; i < count; i++)
        MT_TRY(add_function(index, module, key, &functions[i]));
    return MT_OK;
}

/* It has no rows if the job lacks it. */
static mt_status find_address(mt_frame_index *index, const module_use *module,
                              const mt_frame_row *frame, address_entry *found)
{
    uint64_t name_hash = frame->flags & MT_FRAME_SCRIPT ? mt_hash_text(frame->name) : 0;
    address_key key = {module->row, frame->offset, frame->function_offset ^ name_hash};
    address_entry *entry = mt_hash_find(&index->addresses, key);
    if (!entry && index->growing) {
        size_t first = index->job->code_addresses.count;
        MT_TRY(name_address(index, module, frame, key));
        if (!(entry = mt_hash_at(&index->addresses, key)))
            return mt_fail_memory();
        *entry = (address_entry){key, first, index->job->code_addresses.count - first};
    }
    *found = entry ? *entry : (address_entry){0};
    return MT_OK;
}

static mt_status find_frame(mt_frame_index *index, mt_job_frame frame, int32_t *row)
{
    frame_key key = key_of(&frame);
    frame_entry *entry = mt_hash_find(&index->frames, key);
    if (!entry && index->growing) {
        if (!(entry = mt_hash_at(&index->frames, key)))
            return mt_fail_memory();
        entry->row = (int32_t)index->job->frames.count;
        MT_TRY(MT_APPEND(&index->growing->frames, frame.parent, frame.routine, frame.file,
                         frame.line, frame.flags));
    }
    *row = entry ? entry->row : MT_NO_FRAME;
    return MT_OK;
}

mt_status mt_frame_index_add_cut(mt_frame_index *index, int32_t routine, int32_t *frame)
{
    return find_frame(index, (mt_job_frame){MT_NO_FRAME, routine, "", 0, MT_FRAME_CUT}, frame);
}

/* *row comes as the parent's. */
static mt_status map_frame(mt_frame_index *index, const module_use *module,
                           const mt_frame_row *frame, int32_t *row)
{
    address_entry address;
    MT_TRY(find_address(index, module, frame, &address));
    if (address.count == 0)
        *row = MT_NO_FRAME;
    for (size_t i = 0; i < address.count; i++) {
        const mt_job_code_address *at = &index->job->code_addresses.rows[address.first + i];
        mt_job_frame wanted = {*row, at->routine, at->file, at->line, i == 0 ? frame->flags : 0};
        MT_TRY(find_frame(index, wanted, row));
    }
    return MT_OK;
}

static mt_status use_module(mt_frame_index *index, const mt_module_row *module, module_use *use)
{
    *use = (module_use){.path = module->path, .number = -1};
    MT_TRY(find_module(index, module, &use->row));
    mt_job *job = index->growing;
    if (!job)
        return MT_OK;
    if ((size_t)use->row == job->modules.count) {
        MT_TRY(MT_APPEND(&job->modules, 0));
        MT_TRY(keep_once(index, module->path, &job->modules.rows[use->row].path));
        MT_TRY(keep_once(index, module->build_id, &job->modules.rows[use->row].build_id));
    }
    if (index->earlier && (*module->build_id || index->remembering != MT_REMEMBER_BY_BUILD_ID)) {
        use->remembers_lines = true;
        use->remembers_all = index->remembering == MT_REMEMBER_ALL;
        if (!use->remembers_all)
            MT_TRY(mt_frame_index_is_lost(index, module, &use->remembers_all));
        MT_TRY(find_module(index->earlier, module, &use->earlier_row));
    }
    return *module->path ? mt_places_module(index->places, module, &use->number) : MT_OK;
}

/* The first of `modules` is for code that is in no file. */
static mt_status map_frames(mt_frame_index *index, const mt_profile *profile, module_use *modules,
                            int32_t *rows)
{
    static const mt_module_row no_file = {"", ""};
    for (size_t i = 0; i < profile->frames.count; i++) {
        const mt_frame_row *frame = &profile->frames.rows[i];
        module_use *module = &modules[frame->module + 1];
        if (!module->path)
            MT_TRY(use_module(index,
                              frame->module < 0 ? &no_file : &profile->modules.rows[frame->module],
                              module));
        rows[i] = (size_t)frame->parent < i ? rows[frame->parent] : MT_NO_FRAME;
        MT_TRY(map_frame(index, module, frame, &rows[i]));
    }
    return MT_OK;
}

mt_status mt_frame_index_map(mt_frame_index *index, const mt_profile *profile, int32_t **frames)
{
    module_use *modules = calloc(profile->modules.count + 1, sizeof *modules);
    *frames = calloc(profile->frames.count + 1, sizeof **frames);
    mt_status status =
        modules && *frames ? map_frames(index, profile, modules, *frames) : mt_fail_memory();
    free(modules);
    return status;
}
