/* A component's counters: discovered once, then listed and found by name from any thread. */
#ifndef MT_COMPONENTS_CATALOG_H
#define MT_COMPONENTS_CATALOG_H

#include <pthread.h>

#include "base/array.h"
#include "base/pool.h"
#include "components/component.h"

typedef struct {
    const mt_component *component;
    mt_status (*discover)(void); /* calls mt_catalog_add, or says why there is nothing to add */
    pthread_mutex_t lock;
    bool probed;
    mt_status status;
    const char *failure;
    MT_ARRAY(mt_counter) counters;
    mt_text_pool *texts;
} mt_catalog;

/* Fills in the component, and the unit, scale and bits of a plain 64-bit count where they are 0.
 * A NULL name, description or data stands for a failed allocation. */
mt_status mt_catalog_add(mt_catalog *catalog, mt_counter counter);

mt_status mt_catalog_probe(mt_catalog *catalog);
const mt_counter *mt_catalog_list(mt_catalog *catalog, size_t index);
mt_status mt_catalog_find(mt_catalog *catalog, const char *name, const mt_counter **counter);

/* Gives a component's file its `catalog`, and the slots `probe` and `list`.
 * The file defines `discover`. */
#define MT_DEFINE_CATALOG(owner)                                                                   \
    extern const mt_component owner;                                                               \
    static mt_status discover(void);                                                               \
    static mt_catalog catalog = {                                                                  \
        .component = &(owner), .discover = discover, .lock = PTHREAD_MUTEX_INITIALIZER};           \
    static mt_status probe(void)                                                                   \
    {                                                                                              \
        return mt_catalog_probe(&catalog);                                                         \
    }                                                                                              \
    static const mt_counter *list(size_t index)                                                    \
    {                                                                                              \
        return mt_catalog_list(&catalog, index);                                                   \
    }

/* The group of a component that needs no state beside its counters. It holds no descriptor, so an
 * application can neither run out of them nor close one behind its back. */
typedef struct {
    size_t count;
    const mt_counter *counters[];
} mt_plain_group;

mt_status mt_plain_group_open(const mt_counter *const *counters, size_t count,
                              const mt_group_options *options, void **group);

#endif
