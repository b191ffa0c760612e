#include "core/event_group.h"

#include <stdio.h>
#include <strings.h>

const mt_event_group mt_event_groups[MT_EVENT_GROUP_COUNT] = {
    {"memory",
     "Cycles spent waiting for memory, and misses in the caches and the TLB",
     {"PAPI_MEM_SCY", "PAPI_L2_TCM", "PAPI_L3_TCM", "PAPI_L1_DCM", "PAPI_TLB_DM"},
     2},
    {"flops",
     "Floating-point operations and vector instructions",
     {"PAPI_FP_OPS", "PAPI_DP_OPS", "PAPI_VEC_INS"},
     2},
    {"branch", "Branches, and those predicted wrongly", {"PAPI_BR_MSP", "PAPI_BR_INS"}, 1},
    {"topdown",
     "What became of the core's slots for operations",
     {"TOPDOWN_BACKEND", "TOPDOWN_SLOTS", "TOPDOWN_FRONTEND", "TOPDOWN_RETIRING",
      "TOPDOWN_BAD_SPECULATION"},
     1},
};

const mt_event_group *mt_event_group_find(const char *name)
{
    for (size_t i = 0; i < MT_EVENT_GROUP_COUNT; i++)
        if (!strcasecmp(name, mt_event_groups[i].name))
            return &mt_event_groups[i];
    return NULL;
}

typedef struct {
    mt_event_set *set;
    const char **names;
    size_t count;
} trial;

static mt_status take(trial *taken, const char *name)
{
    const mt_event *event;
    MT_TRY(mt_event_find(name, &event));
    if (mt_event_set_index(taken->set, event) < 0)
        MT_TRY(mt_event_set_add(taken->set, event));
    taken->names[taken->count++] = name;
    return MT_OK;
}

static mt_status take_group(trial *taken, const mt_event_group *group)
{
    MT_TRY(take(taken, "PAPI_TOT_CYC"));
    MT_TRY(take(taken, "PAPI_TOT_INS"));
    char reason[256] = "";
    size_t before = taken->count;
    for (size_t i = 0; group->events[i]; i++) {
        if (take(taken, group->events[i]) != MT_OK && !*reason)
            snprintf(reason, sizeof reason, "%s: %s", group->events[i], mt_error_text());
        if (i + 1 == group->telling && taken->count == before)
            return mt_fail(MT_ERR_UNAVAILABLE, "%s", reason);
    }
    return MT_OK;
}

mt_status mt_event_group_resolve(const mt_event_group *group, const mt_event_set *beside,
                                 const char *names[MT_EVENT_GROUP_SIZE + 1])
{
    trial taken = {.names = names};
    MT_TRY(mt_event_set_create(&taken.set));
    mt_status status = MT_OK;
    for (size_t i = 0; i < mt_event_set_count(beside) && status == MT_OK; i++)
        status = mt_event_set_add(taken.set, mt_event_set_event(beside, i));
    if (status == MT_OK)
        status = take_group(&taken, group);
    mt_event_set_destroy(taken.set);
    names[status == MT_OK ? taken.count : 0] = NULL;
    return status;
}
