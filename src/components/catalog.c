#include "components/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MAX_TYPING_SLIPS = 3 };

mt_status mt_catalog_add(mt_catalog *catalog, mt_counter counter)
{
    bool whole = counter.name && counter.description && counter.data;
    mt_counter *row = whole ? mt_array_push(&catalog->counters) : NULL;
    if (!row)
        return mt_fail_memory();
    *row = counter;
    row->component = catalog->component;
    row->unit = counter.unit ? counter.unit : "";
    row->scale = counter.scale ? counter.scale : 1;
    row->bits = counter.bits ? counter.bits : 64;
    row->flags |= catalog->component->is_local ? 0 : MT_COUNTER_NODE;
    return MT_OK;
}

mt_status mt_catalog_probe(mt_catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    if (!catalog->probed) {
        catalog->status = catalog->discover();
        if (catalog->status != MT_OK)
            catalog->failure = mt_pool_print(&catalog->texts, "%s", mt_error_text());
        catalog->probed = true;
    }
    pthread_mutex_unlock(&catalog->lock);
    if (catalog->status != MT_OK)
        return mt_fail(catalog->status, "%s", catalog->failure ? catalog->failure : "no memory");
    return MT_OK;
}

const mt_counter *mt_catalog_list(mt_catalog *catalog, size_t index)
{
    if (mt_catalog_probe(catalog) != MT_OK || index >= catalog->counters.count)
        return NULL;
    return &catalog->counters.rows[index];
}

static mt_status fail_unknown(const mt_catalog *catalog, const char *name)
{
    const char *nearest = NULL;
    size_t least = MAX_TYPING_SLIPS + 1;
    for (size_t i = 0; i < catalog->counters.count; i++) {
        size_t distance = mt_text_distance(name, catalog->counters.rows[i].name);
        if (distance < least) {
            least = distance;
            nearest = catalog->counters.rows[i].name;
        }
    }
    if (nearest)
        return mt_fail(MT_ERR_NOT_FOUND, "this node has no such counter; did you mean %s?",
                       nearest);
    return mt_fail(MT_ERR_NOT_FOUND, "this node has no such counter; see 'mpitally events'");
}

mt_status mt_catalog_find(mt_catalog *catalog, const char *name, const mt_counter **counter)
{
    MT_TRY(mt_catalog_probe(catalog));
    const mt_counter *found = NULL;
    /* Devices may differ in letter case alone, so the exact spelling wins. */
    for (size_t i = 0; i < catalog->counters.count; i++) {
        const mt_counter *row = &catalog->counters.rows[i];
        if (!strcasecmp(row->name, name) && (!found || !strcmp(row->name, name)))
            found = row;
    }
    if (!found)
        return fail_unknown(catalog, name);
    *counter = found;
    return MT_OK;
}

mt_status mt_plain_group_open(const mt_counter *const *counters, size_t count,
                              const mt_group_options *options, void **group)
{
    (void)options;
    mt_plain_group *made = malloc(sizeof *made + count * sizeof(const mt_counter *));
    if (!made)
        return mt_fail_memory();
    made->count = count;
    for (size_t i = 0; i < count; i++)
        made->counters[i] = counters[i];
    *group = made;
    return MT_OK;
}
