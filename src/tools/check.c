#include "tools/check.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "core/event_set.h"
#include "tools/kernels.h"

enum { ROUNDS = 20000, ATTEMPTS = 3 };

/* Of the count, or of one a round where that is 0. */
static const double TOLERANCE = 0.01;

typedef enum {
    INSTRUCTIONS = 1 << 0,
    TAKEN = 1 << 1,
    NOT_TAKEN = 1 << 2,
    JUMPS = 1 << 3,
    LOADS = 1 << 4,
    STORES = 1 << 5,
    /* Floating point: what is counted, and in which precisions. */
    OPERATIONS = 1 << 6,
    SCALARS = 1 << 7,
    VECTORS = 1 << 8,
    SINGLE = 1 << 9,
    DOUBLE = 1 << 10,
} part;

static const struct {
    const char *name;
    unsigned parts;
} presets[] = {
    {"PAPI_TOT_INS", INSTRUCTIONS},
    {"PAPI_BR_INS", TAKEN | NOT_TAKEN | JUMPS},
    {"PAPI_BR_CN", TAKEN | NOT_TAKEN},
    {"PAPI_BR_UCN", JUMPS},
    {"PAPI_BR_TKN", TAKEN},
    {"PAPI_BR_NTK", NOT_TAKEN},
    {"PAPI_LD_INS", LOADS},
    {"PAPI_SR_INS", STORES},
    {"PAPI_LST_INS", LOADS | STORES},
    {"PAPI_FP_OPS", OPERATIONS | SINGLE | DOUBLE},
    {"PAPI_SP_OPS", OPERATIONS | SINGLE},
    {"PAPI_DP_OPS", OPERATIONS | DOUBLE},
    {"PAPI_FP_INS", SCALARS | VECTORS | SINGLE | DOUBLE},
    {"PAPI_VEC_INS", VECTORS | SINGLE | DOUBLE},
    {"PAPI_VEC_SP", VECTORS | SINGLE},
    {"PAPI_VEC_DP", VECTORS | DOUBLE},
};

static int width_of(const mt_kernel *kernel)
{
    return kernel->width ? kernel->width() : 1;
}

size_t mt_check_kernel_count(void)
{
    size_t count = 0;
    for (const mt_kernel *kernel = mt_kernels; kernel->name; kernel++)
        count += width_of(kernel) > 0;
    return count;
}

static int expected_of(unsigned parts, const mt_kernel *kernel)
{
    const mt_work *work = &kernel->work;
    int count = (parts & INSTRUCTIONS ? work->instructions : 0) +
                (parts & TAKEN ? work->taken : 0) + (parts & NOT_TAKEN ? work->not_taken : 0) +
                (parts & JUMPS ? work->jumps : 0) + (parts & LOADS ? work->loads : 0) +
                (parts & STORES ? work->stores : 0);
    if (!(parts & (work->is_double ? DOUBLE : SINGLE)))
        return count;
    if (parts & OPERATIONS)
        return work->float_instructions * work->lanes * width_of(kernel) * (work->is_fused ? 2 : 1);
    return parts & (work->lanes > 1 ? VECTORS : SCALARS) ? work->float_instructions : 0;
}

static mt_status count_rounds(mt_event_set *set, const mt_kernel *kernel, uint64_t rounds,
                              int64_t *count)
{
    MT_TRY(mt_event_set_start(set));
    kernel->run(rounds);
    return mt_event_set_stop(set, count);
}

/* The difference of two runs is free of what starting and stopping add. */
static mt_status count_one_round(mt_event_set *set, const mt_kernel *kernel, double *count)
{
    int64_t shorter, longer;
    MT_TRY(count_rounds(set, kernel, ROUNDS, &shorter));
    MT_TRY(count_rounds(set, kernel, 2 * (uint64_t)ROUNDS, &longer));
    *count = (double)(longer - shorter) / ROUNDS;
    return MT_OK;
}

static bool is_near(double count, int expected)
{
    double slack = TOLERANCE * (expected ? expected : 1);
    return count >= expected - slack && count <= expected + slack;
}

typedef struct {
    size_t wrong;
    bool doubles_fused;
} tally;

/* An interrupt, or another program's turn on the PMU, can spoil one attempt. */
static mt_status check_kernel(mt_event_set *set, unsigned parts, const mt_kernel *kernel,
                              tally *seen, mt_check *check)
{
    int expected = expected_of(parts, kernel);
    double count = 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        MT_TRY(count_one_round(set, kernel, &count));
        bool doubles = expected && kernel->work.is_fused && parts & (SCALARS | VECTORS) &&
                       is_near(count, 2 * expected);
        seen->doubles_fused |= doubles;
        if (doubles || is_near(count, expected))
            return MT_OK;
    }
    if (!seen->wrong++)
        snprintf(check->text, sizeof check->text, "%.2f where there are %d, in a round of %s",
                 count > 0 ? count : 0, expected, kernel->name);
    return MT_OK;
}

static void conclude(const tally *seen, const char *note, mt_check *check)
{
    size_t used = strlen(check->text);
    check->verdict = seen->wrong ? MT_CHECK_WRONG : MT_CHECK_RIGHT;
    if (seen->wrong)
        snprintf(check->text + used, sizeof check->text - used, "; off in %zu of %zu kernels%s%s",
                 seen->wrong, mt_check_kernel_count(), *note ? ". " : "", note);
    else
        snprintf(check->text, sizeof check->text, "within 1%% in all kernels%s",
                 seen->doubles_fused ? ", with an FMA as two instructions" : "");
}

static mt_status check_in(mt_event_set *set, unsigned parts, mt_check *check)
{
    const mt_event *event;
    const mt_formula *formula;
    MT_TRY(mt_event_find(check->preset, &event));
    MT_TRY(mt_event_formula(event, &formula));
    MT_TRY(mt_event_set_add(set, event));
    tally seen = {0};
    for (const mt_kernel *kernel = mt_kernels; kernel->name; kernel++)
        if (width_of(kernel))
            MT_TRY(check_kernel(set, parts, kernel, &seen, check));
    conclude(&seen, formula->note, check);
    return MT_OK;
}

bool mt_check_preset(size_t index, mt_check *check)
{
    if (index >= MT_COUNT(presets))
        return false;
    *check = (mt_check){.preset = presets[index].name, .verdict = MT_CHECK_ABSENT};
    mt_event_set *set = NULL;
    if (mt_event_set_create(&set) != MT_OK || check_in(set, presets[index].parts, check) != MT_OK)
        snprintf(check->text, sizeof check->text, "%s", mt_error_text());
    mt_event_set_destroy(set);
    return true;
}
