#include "model/place.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "model/index.h"
#include "model/symbols.h"
#include "trace/script_site.h"

/* Each may hold several descriptors. */
enum { MAX_OPEN_MODULES = 64 };

typedef struct {
    const char *path, *build_id;
    mt_symbols *symbols; /* NULL while closed */
    const char *trouble; /* why it cannot be used, or NULL */
    uint64_t last_use;
} module;

typedef struct {
    struct {
        int64_t module;
        uint64_t offset;
    } key;
    size_t first, count; /* rows of `functions` */
} known_frame;

typedef struct {
    const char *key;
} known_name;

struct mt_places {
    mt_index *module_index, *answer_index;
    MT_ARRAY(module) modules;
    MT_ARRAY(mt_place) answers;
    MT_HASH_MAP(known_frame) frames;
    mt_source_functions functions;
    mt_source_function script_function; /* the latest */
    int open_modules;
    uint64_t uses;
    int64_t launch_epoch_ns;
    mt_text_pool *texts;
    MT_HASH_MAP(known_name) script_names;
};

static mt_status ensure(mt_places **places)
{
    if (!*places)
        *places = calloc(1, sizeof **places);
    return *places ? MT_OK : mt_fail_memory();
}

mt_status mt_places_date(mt_places **places, int64_t launch_epoch_ns)
{
    MT_TRY(ensure(places));
    (*places)->launch_epoch_ns = launch_epoch_ns;
    return MT_OK;
}

mt_status mt_places_module(mt_places **places, const mt_module_row *row, int32_t *number)
{
    size_t index;
    MT_TRY(ensure(places));
    MT_TRY(mt_index_find(&(*places)->module_index, &index, "%s" MT_AND "%s", row->build_id,
                         row->path));
    module *found = mt_array_at(&(*places)->modules, index);
    if (found && !found->path) {
        found->build_id = mt_pool_copy(&(*places)->texts, row->build_id, SIZE_MAX);
        found->path = found->build_id ? mt_pool_copy(&(*places)->texts, row->path, SIZE_MAX) : NULL;
    }
    *number = (int32_t)index;
    return found && found->path ? MT_OK : mt_fail_memory();
}

static void close_least_used(mt_places *places)
{
    module *oldest = NULL;
    MT_EACH (each, &places->modules)
        if (each->symbols && (!oldest || each->last_use < oldest->last_use))
            oldest = each;
    if (!oldest)
        return;
    mt_symbols_close(oldest->symbols);
    oldest->symbols = NULL;
    places->open_modules--;
}

/* The kernel's code in the process, "[vdso]", is named so. */
static bool is_file(const module *candidate)
{
    return *candidate->path && *candidate->path != '[';
}

/* NULL if the module cannot be used. */
static mt_symbols *symbols_of(mt_places *places, module *found)
{
    found->last_use = ++places->uses;
    if (found->symbols || found->trouble || !is_file(found))
        return found->symbols;
    if (places->open_modules == MAX_OPEN_MODULES)
        close_least_used(places);
    if (mt_symbols_open(found->path, found->build_id, places->launch_epoch_ns, &places->texts,
                        &found->symbols) == MT_OK)
        places->open_modules++;
    else
        found->trouble = mt_pool_print(&places->texts, "%s %s, so its code has no names",
                                       found->path, mt_error_text());
    return found->symbols;
}

/* Appends to `functions` at least one, as mt_symbols_find does. */
static mt_status look_up(mt_places *places, module *owner, uint64_t address, uint64_t *start)
{
    mt_symbols *symbols = symbols_of(places, owner);
    return symbols ? mt_symbols_find(symbols, address, start, &places->functions)
                   : MT_APPEND(&places->functions, .file = "", .function_file = "");
}

static const char *stand_in_name(mt_places *places, const module *owner, uint64_t start)
{
    if (!is_file(owner))
        return *owner->path ? owner->path : "[unknown]";
    return start ? mt_pool_print(&places->texts, "%s+0x%" PRIx64, basename(owner->path), start)
                 : mt_pool_print(&places->texts, "[%s]", basename(owner->path));
}

static mt_status name_frame(mt_places *places, module *owner, const mt_frame_row *frame)
{
    size_t first = places->functions.count;
    MT_TRY(look_up(places, owner, frame->offset, &(uint64_t){frame->function_offset}));
    for (size_t i = first; i < places->functions.count; i++) {
        mt_source_function *function = &places->functions.rows[i];
        function->is_named = function->name || !is_file(owner);
        if (!function->name)
            function->name = stand_in_name(places, owner, frame->function_offset);
        if (!function->name)
            return mt_fail_memory();
    }
    return MT_OK;
}

static mt_status name_script_frame(mt_places *places, const module *script,
                                   const mt_frame_row *frame)
{
    const char *name = frame->name && *frame->name ? frame->name : "[unknown]";
    known_name *known = mt_hash_find(&places->script_names, name);
    if (!known && (name = mt_pool_copy(&places->texts, name, SIZE_MAX)))
        known = mt_hash_at(&places->script_names, name);
    if (!known)
        return mt_fail_memory();
    places->script_function =
        (mt_source_function){.name = known->key,
                             .file = script->path,
                             .function_file = script->path,
                             .line = (int32_t)MIN(frame->offset, INT32_MAX),
                             .first_line = (int32_t)MIN(frame->function_offset, INT32_MAX),
                             .is_named = true};
    return MT_OK;
}

mt_status mt_places_find_frame(mt_places **places, int32_t number, const mt_frame_row *frame,
                               const mt_source_function **functions, size_t *count)
{
    MT_TRY(ensure(places));
    mt_places *self = *places;
    if (number < 0 || (size_t)number >= self->modules.count)
        MT_TRY(mt_places_module(places, &(mt_module_row){"", ""}, &number));
    module *owner = &self->modules.rows[number];
    if (frame->flags & MT_FRAME_SCRIPT) {
        *functions = &self->script_function;
        *count = 1;
        return name_script_frame(self, owner, frame);
    }
    known_frame *known = mt_hash_at(&self->frames, {number, frame->offset});
    if (!known)
        return mt_fail_memory();
    if (!known->count) {
        known->first = self->functions.count;
        MT_TRY(name_frame(self, owner, frame));
        known->count = self->functions.count - known->first;
    }
    *functions = &self->functions.rows[known->first];
    *count = known->count;
    return MT_OK;
}

/* A new answer has no caller yet. */
static mt_status answer_for(mt_places **places, const mt_site_row *site, mt_place **answer)
{
    size_t row;
    MT_TRY(ensure(places));
    MT_TRY(mt_index_find(&(*places)->answer_index, &row, "%" PRIx64 " %s" MT_AND "%s", site->offset,
                         site->build_id, site->module));
    *answer = mt_array_at(&(*places)->answers, row);
    return *answer ? MT_OK : mt_fail_memory();
}

static mt_status name_site(mt_places *places, module *owner, uint64_t offset, mt_place *place)
{
    if (!strncmp(owner->build_id, MT_SCRIPT_SITE_MARK, strlen(MT_SCRIPT_SITE_MARK))) {
        *place = (mt_place){owner->build_id + strlen(MT_SCRIPT_SITE_MARK), owner->path,
                            (int32_t)MIN(offset, INT32_MAX), 0};
        return MT_OK;
    }
    size_t before = places->functions.count;
    uint64_t start = 0;
    /* The return address may already belong to the next line, or the next function. */
    MT_TRY(look_up(places, owner, offset - 1, &start));
    const mt_source_function *inner = &places->functions.rows[places->functions.count - 1];
    *place = (mt_place){inner->name, inner->line ? inner->file : "", inner->line,
                        inner->line || !start ? 0 : (uint32_t)(offset - start)};
    places->functions.count = before;
    if (!place->caller)
        place->caller = mt_pool_print(&places->texts, "%s+0x%" PRIx64,
                                      *owner->path ? basename(owner->path) : "?", offset);
    return place->caller ? MT_OK : mt_fail_memory();
}

mt_status mt_places_find(mt_places **places, const mt_site_row *site, mt_place *place)
{
    mt_place *answer;
    MT_TRY(answer_for(places, site, &answer));
    if (!answer->caller) {
        int32_t number;
        MT_TRY(mt_places_module(places, &(mt_module_row){site->module, site->build_id}, &number));
        MT_TRY(name_site(*places, &(*places)->modules.rows[number], site->offset, answer));
    }
    *place = *answer;
    return MT_OK;
}

mt_status mt_places_remember(mt_places **places, const mt_site_row *site, const mt_place *place)
{
    mt_place *answer;
    MT_TRY(answer_for(places, site, &answer));
    const char *caller = mt_pool_copy(&(*places)->texts, place->caller, SIZE_MAX);
    const char *file = mt_pool_copy(&(*places)->texts, place->file, SIZE_MAX);
    if (!caller || !file)
        return mt_fail_memory();
    *answer = (mt_place){caller, file, place->line, place->offset};
    return MT_OK;
}

mt_status mt_places_troubles(const mt_places *places,
                             mt_status (*hear)(void *context, const char *text), void *context)
{
    if (places)
        MT_EACH (each, &places->modules)
            if (each->trouble)
                MT_TRY(hear(context, each->trouble));
    return MT_OK;
}

const char *mt_naming_advice(const char *module_path, char text[MT_NAMING_ADVICE_SIZE])
{
    const char *name = basename(module_path);
    snprintf(text, MT_NAMING_ADVICE_SIZE,
             "%.100s is stripped, so some of its functions are known by their address alone. For "
             "names, install its debug package or put the unstripped file beside it as "
             "%.100s.debug, and run 'mpitally merge' again.",
             name, name);
    return text;
}

void mt_places_free(mt_places **places)
{
    if (!*places)
        return;
    MT_EACH (each, &(*places)->modules)
        mt_symbols_close(each->symbols);
    mt_hash_free(&(*places)->frames);
    mt_hash_free(&(*places)->script_names);
    free((*places)->functions.rows);
    mt_index_free(&(*places)->module_index);
    mt_index_free(&(*places)->answer_index);
    free((*places)->modules.rows);
    free((*places)->answers.rows);
    mt_pool_free(&(*places)->texts);
    free(*places);
    *places = NULL;
}

const char *mt_place_text(const mt_place *place, char text[MT_PLACE_TEXT_SIZE])
{
    if (place->line > 0)
        snprintf(text, MT_PLACE_TEXT_SIZE, "%.150s (%.80s:%d)", place->caller,
                 basename(place->file), place->line);
    else if (place->offset > 0)
        snprintf(text, MT_PLACE_TEXT_SIZE, "%.200s+0x%x", place->caller, place->offset);
    else
        snprintf(text, MT_PLACE_TEXT_SIZE, "%s", place->caller);
    return text;
}
