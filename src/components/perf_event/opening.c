#include "components/perf_event/opening.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#include "components/perf_event/pmus.h"
#include "components/perf_event/reading.h"
#include "components/perf_event/refusal.h"
#include "components/perf_event/user_read.h"
#include "components/process.h"

/* Teams' `pmu` where the kernel's own number is not needed. */
enum { ANY_CORE = PERF_TYPE_HARDWARE, NO_HARDWARE = PERF_TYPE_SOFTWARE };
enum { PMU_TYPE_SHIFT = 32 }; /* where a generic event's config names the kind of core */

/* What is asked of the kernel for one part. */
typedef struct {
    struct perf_event_attr attr;
    pid_t thread_id;
    int cpu;
    uint32_t pmu;
    bool is_exclusive;
} request;

static bool is_hardware(const mt_counter *counter)
{
    const mt_perf_encoding *encoding = counter->data;
    return encoding->kind == MT_PERF_GENERIC || encoding->kind == MT_PERF_CORE;
}

static bool counts_caller(const mt_perf_group *group)
{
    return group->options.thread_id == mt_process_thread_id();
}

/* Closes everything that came after the first `count` counters. */
static void truncate_to(mt_perf_group *group, size_t count)
{
    while (group->parts.count && group->parts.rows[group->parts.count - 1].counter >= count) {
        mt_perf_part *part = &group->parts.rows[--group->parts.count];
        /* A fork does not copy the pages, so in a child the address may be someone else's. */
        if (part->page && group->generation == mt_process_generation)
            munmap(part->page, (size_t)getpagesize());
        mt_descriptor_close(&part->descriptor);
        if (--group->teams.rows[part->team].size == 0)
            group->teams.count--;
    }
    if (group->members.count > count)
        group->members.count = count;
}

void mt_perf_close(void *opened)
{
    mt_perf_group *group = opened;
    truncate_to(group, 0);
    free(group->members.rows);
    free(group->parts.rows);
    free(group->teams.rows);
    free(group);
}

static size_t team_for(const mt_perf_group *group, const request *wanted)
{
    for (size_t i = 0; i < group->teams.count && !wanted->is_exclusive; i++) {
        const mt_perf_team *team = &group->teams.rows[i];
        if (team->pmu == wanted->pmu && team->cpu == wanted->cpu && !team->is_exclusive &&
            team->size < MT_PERF_TEAM_SIZE)
            return i;
    }
    return group->teams.count;
}

static int open_descriptor(request *wanted, int leader)
{
    wanted->attr.disabled = leader < 0;
    return perf_event_open(&wanted->attr, wanted->thread_id, wanted->cpu, leader,
                           PERF_FLAG_FD_CLOEXEC);
}

static mt_status fail_conflict(void)
{
    return mt_fail(MT_ERR_CONFLICT, "the PMU has no counter left for it beside the other events");
}

static mt_status fail_open(const mt_counter *counter, request *wanted, int leader)
{
    int error = errno;
    if (leader >= 0 && (error == EINVAL || error == ENOSPC)) {
        int alone = open_descriptor(wanted, -1);
        if (alone >= 0) {
            close(alone);
            return fail_conflict();
        }
        error = errno;
    }
    return mt_perf_explain(error, counter, &wanted->attr, wanted->thread_id, wanted->cpu);
}

static mt_status route_signal(int descriptor, int signal)
{
    struct f_owner_ex owner = {F_OWNER_TID, mt_process_thread_id()};
    if (fcntl(descriptor, F_SETOWN_EX, &owner) || fcntl(descriptor, F_SETSIG, signal) ||
        fcntl(descriptor, F_SETFL, O_ASYNC))
        return mt_fail(MT_ERR_SYSTEM, "cannot have overflows signalled: %m");
    return MT_OK;
}

/* Gives the last member one more part. */
static mt_status add_part(mt_perf_group *group, request wanted)
{
    mt_perf_member *member = &group->members.rows[group->members.count - 1];
    size_t team_index = team_for(group, &wanted), team_count = group->teams.count;
    int leader = -1;
    if (team_index < team_count &&
        (leader = mt_descriptor_number(&group->teams.rows[team_index].leader)) < 0)
        return mt_perf_fail("add to");
    mt_descriptor descriptor;
    if (!mt_descriptor_keep_perf_event(&descriptor, open_descriptor(&wanted, leader)))
        return fail_open(member->counter, &wanted, leader);

    mt_perf_team *team = mt_array_at(&group->teams, team_index);
    mt_perf_part *part = team ? mt_array_push(&group->parts) : NULL;
    if (!part) {
        group->teams.count = team_count;
        mt_descriptor_close(&descriptor);
        return mt_fail_memory();
    }
    if (leader < 0)
        *team = (mt_perf_team){descriptor, wanted.cpu, wanted.pmu, wanted.is_exclusive, 0, {0}};
    team->parts[team->size++] = (uint32_t)group->parts.count - 1;
    *part = (mt_perf_part){.descriptor = descriptor,
                           .counter = group->members.count - 1,
                           .team = team_index,
                           .period = wanted.attr.sample_period};
    member->part_count++;
    return part->period ? route_signal(descriptor.number, group->options.signal) : MT_OK;
}

static mt_status add_node_parts(mt_perf_group *group, request wanted)
{
    /* These PMUs refuse every kind of filter. */
    struct perf_event_attr *attr = &wanted.attr;
    attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = attr->exclude_idle = 0;
    attr->exclude_host = attr->exclude_guest = attr->inherit = 0;
    wanted.thread_id = MT_EVERY_THREAD;
    wanted.pmu = attr->type | UINT32_C(1) << 31; /* never in a team with a thread's counter */
    if (wanted.cpu != MT_EVERY_CPU)
        return add_part(group, wanted);

    const mt_perf_pmu *pmu = mt_perf_pmu_of_type(attr->type);
    if (!pmu || !pmu->node_cpus.count)
        return mt_fail(MT_ERR_UNAVAILABLE, "this machine's kernel does not show its PMU");
    for (size_t i = 0; i < pmu->node_cpus.count; i++) {
        wanted.cpu = pmu->node_cpus.rows[i];
        MT_TRY(add_part(group, wanted));
    }
    return MT_OK;
}

static mt_status add_part_per_kind(mt_perf_group *group, request wanted)
{
    uint64_t config = wanted.attr.config;
    const mt_perf_pmu *pmu;
    for (size_t i = 0; (pmu = mt_perf_core_pmu(i)); i++) {
        wanted.pmu = pmu->type;
        wanted.attr.config = config | (uint64_t)pmu->type << PMU_TYPE_SHIFT;
        MT_TRY(add_part(group, wanted));
    }
    return MT_OK;
}

static mt_status push_member(mt_perf_group *group, const mt_counter *counter, mt_perf_rule rule)
{
    mt_perf_member *member = mt_array_push(&group->members);
    if (!member)
        return mt_fail_memory();
    *member = (mt_perf_member){counter, rule, group->parts.count, 0};
    return MT_OK;
}

/* A generic event counts on every kind of core if it can. Where a kind lacks it, or the kernel
 * cannot be told the kind, it counts on the kernel's choice and is scaled to the whole time. */
static mt_status add_hybrid_generic(mt_perf_group *group, const mt_counter *counter, request wanted)
{
    size_t before = group->members.count;
    MT_TRY(push_member(group, counter, MT_PERF_ALTERNATE));
    mt_status status = add_part_per_kind(group, wanted);
    if (status != MT_ERR_UNAVAILABLE)
        return status;
    truncate_to(group, before);
    MT_TRY(push_member(group, counter, MT_PERF_SUM));
    return add_part(group, wanted);
}

static request request_for(const mt_group_options *options, const mt_counter *counter,
                           uint64_t period)
{
    const mt_perf_encoding *encoding = counter->data;
    request wanted = {encoding->attr, options->thread_id,
                      encoding->cpu == MT_EVERY_CPU ? options->cpu : encoding->cpu, ANY_CORE,
                      options->multiplex && encoding->kind != MT_PERF_SOFTWARE};
    struct perf_event_attr *attr = &wanted.attr;
    attr->size = sizeof *attr;
    attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (mt_perf_reads_teams(options))
        attr->read_format |= PERF_FORMAT_GROUP;
    attr->inherit = options->inherit;
    attr->freq = 0;
    /* The event that samples stacks may join the team, and all in a team must have one clock. */
    attr->use_clockid = !options->is_programs_own;
    attr->clockid = attr->use_clockid ? CLOCK_MONOTONIC_RAW : 0;
    attr->sample_period = period;
    if (!encoding->has_own_domain) {
        attr->exclude_user = !(options->domain & MT_DOMAIN_USER);
        attr->exclude_kernel = !(options->domain & MT_DOMAIN_KERNEL);
        attr->exclude_hv = !(options->domain & MT_DOMAIN_HYPERVISOR);
    }
    if (is_hardware(counter) && options->thread_id != MT_EVERY_THREAD && !options->inherit)
        mt_perf_ask_user_read(attr);

    /* Software events share the hardware's team, for one read, unless that would leave them
     * without counting whenever the team waits for its turn or for its kind of core. */
    if (encoding->kind == MT_PERF_SOFTWARE && (options->multiplex || mt_perf_is_hybrid()))
        wanted.pmu = NO_HARDWARE;
    else if (encoding->kind == MT_PERF_OTHER ||
             (encoding->kind == MT_PERF_CORE && mt_perf_is_hybrid()))
        wanted.pmu = attr->type;
    return wanted;
}

static mt_status add_counter(mt_perf_group *group, const mt_counter *counter, uint64_t period)
{
    const mt_perf_encoding *encoding = counter->data;
    if (encoding->flaw)
        return mt_fail(MT_ERR_UNAVAILABLE, "libpfm4 cannot encode it: %s", encoding->flaw);
    request wanted = request_for(&group->options, counter, period);
    if (counter->flags & MT_COUNTER_NODE) {
        MT_TRY(push_member(group, counter, MT_PERF_SUM));
        return add_node_parts(group, wanted);
    }
    MT_TRY(mt_perf_check_domain(counter, &wanted.attr));

    bool roams = wanted.cpu == MT_EVERY_CPU, hybrid = roams && mt_perf_is_hybrid();
    if (hybrid && encoding->kind == MT_PERF_GENERIC)
        return add_hybrid_generic(group, counter, wanted);
    bool is_confined = (hybrid && encoding->kind == MT_PERF_CORE) ||
                       (!roams && wanted.thread_id != MT_EVERY_THREAD);
    MT_TRY(push_member(group, counter, is_confined ? MT_PERF_NEVER_SCALED : MT_PERF_SUM));
    return add_part(group, wanted);
}

/* Whether the member was enabled since `base`, and yet never ran. */
static bool starved(const mt_perf_group *group, const mt_perf_member *member)
{
    bool was_enabled = false;
    for (size_t i = 0; i < member->part_count; i++) {
        const mt_perf_part *part = &group->parts.rows[member->first_part + i];
        if (part->last.running_ns != part->base.running_ns)
            return false;
        was_enabled |= part->last.enabled_ns != part->base.enabled_ns;
    }
    return was_enabled;
}

/* The kernel can accept a team that it will never schedule, so the only proof is to run it. */
static mt_status run_briefly(mt_perf_group *group)
{
    MT_TRY(mt_perf_refresh(group));
    for (size_t i = 0; i < group->parts.count; i++)
        group->parts.rows[i].base = group->parts.rows[i].last;
    MT_TRY(mt_perf_enable(group, true));
    MT_TRY(mt_perf_enable(group, false));
    MT_TRY(mt_perf_refresh(group));
    for (size_t i = 0; i < group->members.count; i++) {
        const mt_perf_member *member = &group->members.rows[i];
        bool may_be_elsewhere = member->rule == MT_PERF_NEVER_SCALED ||
                                (member->rule == MT_PERF_SUM && mt_perf_is_hybrid());
        if (may_be_elsewhere || !starved(group, member))
            continue;
        if (group->members.count > 1)
            return fail_conflict();
        return mt_fail(MT_ERR_CONFLICT, "it opens but does not run: the PMU's counters are taken");
    }
    return MT_OK;
}

/* Tries a copy on the calling thread, since another thread may be asleep, and a trial of a sampling
 * group would use up part of its periods. */
static mt_status try_copy(const mt_perf_group *group)
{
    mt_perf_group *copy = calloc(1, sizeof *copy);
    if (!copy)
        return mt_fail_memory();
    copy->options = group->options;
    copy->options.thread_id = mt_process_thread_id();
    mt_status status = MT_OK;
    for (size_t i = 0; i < group->members.count && status == MT_OK; i++)
        status = add_counter(copy, group->members.rows[i].counter, 0);
    if (status == MT_OK)
        status = run_briefly(copy);
    mt_perf_close(copy);
    return status;
}

static mt_status try_group(mt_perf_group *group)
{
    if (group->options.multiplex)
        return MT_OK;
    bool in_place = counts_caller(group) || group->options.thread_id == MT_EVERY_THREAD;
    return in_place && !group->has_sampling ? run_briefly(group) : try_copy(group);
}

/* Intel's top-down events have event code 0 and a unit mask from 4 up. The kernel works them out
 * from registers that it clears, so the hardware's value is not their count. */
static bool is_plain_register(const mt_counter *counter)
{
    const struct perf_event_attr *attr = &((const mt_perf_encoding *)counter->data)->attr;
    bool is_top_down =
        attr->type == PERF_TYPE_RAW && !(attr->config & 0xff) && (attr->config & 0xff00) >= 0x400;
    return is_hardware(counter) && !is_top_down;
}

static void note_mappable(mt_perf_group *group)
{
    group->is_mapped = false;
    group->is_mappable = !group->options.inherit && !group->options.multiplex;
    for (size_t i = 0; i < group->members.count; i++)
        group->is_mappable &= is_plain_register(group->members.rows[i].counter);
}

static mt_status add_counters(mt_perf_group *group, const mt_counter *const *counters, size_t count,
                              const uint64_t *periods)
{
    size_t before = group->members.count;
    bool needs_trial = false;
    mt_status status = MT_OK;
    for (size_t i = 0; i < count && status == MT_OK; i++) {
        const mt_perf_encoding *encoding = counters[i]->data;
        uint64_t period = periods ? periods[i] : 0;
        status = add_counter(group, counters[i], period);
        needs_trial |= encoding->kind != MT_PERF_SOFTWARE;
        group->has_sampling |= period != 0;
    }
    group->is_fresh = false;
    if (status == MT_OK && needs_trial)
        status = try_group(group);
    if (status != MT_OK)
        truncate_to(group, before);
    note_mappable(group);
    return status;
}

mt_status mt_perf_extend(void *group, const mt_counter *const *counters, size_t count)
{
    return add_counters(group, counters, count, NULL);
}

mt_status mt_perf_open(const mt_counter *const *counters, size_t count,
                       const mt_group_options *options, void **opened)
{
    mt_perf_group *group = calloc(1, sizeof *group);
    if (!group)
        return mt_fail_memory();
    group->options = options ? *options : MT_GROUP_OPTIONS_OF(mt_process_thread_id());
    group->options.periods = NULL;
    group->reads_plainly = group->options.is_programs_own && mt_perf_reads_teams(&group->options);
    group->generation = mt_process_generation;
    group->coverage.share = 1;
    mt_status status = add_counters(group, counters, count, options ? options->periods : NULL);
    if (status == MT_OK)
        *opened = group;
    else
        mt_perf_close(group);
    return status;
}
