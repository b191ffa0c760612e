#include "model/place.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/rows.h"
#include "model/index.h"

/* Each may hold several descriptors. */
enum { MAX_OPEN_MODULES = 16 };

typedef struct {
    mt_symbols *symbols; /* NULL while closed */
    const char *trouble; /* why it cannot be used, or NULL */
} module;

struct mt_places {
    mt_index *module_index, *answer_index;
    MT_ARRAY(module) modules;
    MT_ARRAY(mt_place) answers;
    int open_modules;
    int64_t launch_epoch_ns;
    mt_text_pool *texts;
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

static void close_modules(mt_places *places)
{
    MT_EACH (each, &places->modules) {
        mt_symbols_close(each->symbols);
        each->symbols = NULL;
    }
    places->open_modules = 0;
}

/* *symbols is NULL if the module cannot be used. */
static mt_status open_module(mt_places *places, const mt_site_row *site, mt_symbols **symbols)
{
    size_t row;
    MT_TRY(
        mt_index_find(&places->module_index, &row, "%s" MT_AND "%s", site->build_id, site->module));
    module *found = mt_array_at(&places->modules, row);
    if (!found)
        return mt_fail_memory();
    if (!found->symbols && !found->trouble && *site->module) {
        if (places->open_modules == MAX_OPEN_MODULES)
            close_modules(places);
        if (mt_symbols_open(site->module, site->build_id, places->launch_epoch_ns,
                            &found->symbols) == MT_OK)
            places->open_modules++;
        else
            found->trouble = mt_pool_print(&places->texts, "%s %s, so its call sites have no names",
                                           site->module, mt_error_text());
    }
    *symbols = found->symbols;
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

mt_status mt_places_find(mt_places **places, const mt_site_row *site, mt_place *place)
{
    mt_place *answer;
    MT_TRY(answer_for(places, site, &answer));
    if (!answer->caller) {
        mt_symbols *symbols;
        MT_TRY(open_module(*places, site, &symbols));
        answer->file = "";
        if (symbols)
            mt_symbols_find(symbols, site->offset, &(*places)->texts, answer);
    }
    if (!answer->caller)
        answer->caller = mt_pool_print(&(*places)->texts, "%s+0x%" PRIx64,
                                       *site->module ? basename(site->module) : "?", site->offset);
    *place = *answer;
    return answer->caller ? MT_OK : mt_fail_memory();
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

void mt_places_free(mt_places **places)
{
    if (!*places)
        return;
    close_modules(*places);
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
