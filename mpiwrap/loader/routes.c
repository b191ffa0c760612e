#include "loader/routes.h"

#include <errno.h>
#include <string.h>

#include "base/hash_map.h"
#include "loader/module.h"
#include "loader/stubs.h"

extern char mt_stubs[MT_STUB_COUNT][MT_STUB_BYTES] __attribute__((visibility("hidden")));
void *_Atomic mt_stub_table[MT_STUB_COUNT] __attribute__((used));

static mt_route routes[MT_STUB_COUNT];
static size_t route_count;

typedef struct {
    void *target;
    uint32_t name_hash, is_from_tool;
} route_key;

typedef struct {
    route_key key;
    void *stub;
} known_route;

static MT_HASH_MAP(known_route) known;

static void *add_route(const mt_route *wanted)
{
    mt_route *route = &routes[route_count];
    *route = *wanted;
    if (!(route->entry.name = strdup(wanted->entry.name)) ||
        (wanted->entry.tool && !(route->entry.tool = strdup(wanted->entry.tool))))
        return NULL;
    mt_stub_table[route_count] = mt_stubs[route_count] + MT_STUB_ASKING_OFFSET;
    return mt_stubs[route_count++];
}

void *mt_route_stub(const mt_route *wanted)
{
    known_route *row =
        mt_hash_at(&known, (route_key){wanted->entry.target, mt_symbol_hash(wanted->entry.name),
                                       wanted->entry.is_from_tool});
    if (row && !row->stub && route_count < MT_STUB_COUNT)
        row->stub = add_route(wanted);
    return row ? row->stub : NULL;
}

/* A PLT reads its slot with a plain load, which only on x86 orders the loads that come after it. */
void mt_route_add_shortcut(void *stub, void **slot)
{
#ifdef __x86_64__
    routes[((char *)stub - mt_stubs[0]) / MT_STUB_BYTES].shortcut = slot;
#else
    (void)stub, (void)slot;
#endif
}

void *mt_route_settle(mt_route *route, void *code)
{
    void *stub = mt_stubs[route - routes];
    mt_stub_table[route - routes] = code;
    if (route->shortcut)
        __atomic_compare_exchange_n(route->shortcut, &stub, code, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
    return code;
}

__attribute__((used)) void *mt_route_resolve(unsigned index, void **arguments,
                                             const void *return_address)
{
    int saved_errno = errno;
    void *code = routes[index].resolve(&routes[index], arguments, return_address);
    errno = saved_errno;
    return code;
}
