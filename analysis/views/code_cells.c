#include "views/code_cells.h"

#include "model/frames.h"

mt_code_line mt_code_line_of(const mt_job *job, int32_t routine, int32_t frame)
{
    if (routine < 0)
        return (mt_code_line){"", "", 0};
    const mt_job_routine *row = &job->routines.rows[routine];
    if (frame < 0 || job->frames.rows[frame].line <= 0)
        return (mt_code_line){row->name, row->file, row->line};
    return (mt_code_line){row->name, job->frames.rows[frame].file, job->frames.rows[frame].line};
}

mt_code_line mt_code_line_at(const mt_job *job, int32_t frame)
{
    return mt_code_line_of(job, frame < 0 ? MT_ABSENT : job->frames.rows[frame].routine, frame);
}

/* A stripped library has names for its entries alone. */
static const mt_job_routine *named_above(const mt_job *job, int32_t frame)
{
    for (; frame >= 0; frame = job->frames.rows[frame].parent) {
        const mt_job_routine *routine = mt_frame_routine(job, frame);
        if (routine->is_named && routine->origin != MT_CODE_SYSTEM)
            return routine;
    }
    return NULL;
}

mt_phrase mt_code_whereabouts(const mt_job *job, int32_t routine, int32_t frame)
{
    mt_phrase where = {""};
    char place[MT_PLACE_TEXT_SIZE];
    mt_code_line code = mt_code_line_of(job, routine, frame);
    int32_t own = mt_frame_own(job, frame);
    const mt_job_routine *row = &job->routines.rows[routine];
    const mt_job_routine *above = row->is_named ? NULL : named_above(job, frame);
    if (above && (above->origin != MT_CODE_OWN || own == frame))
        snprintf(where.text, sizeof where.text, "under %.200s", above->name);
    else if (own != frame && mt_frame_routine(job, own)->origin == MT_CODE_OWN)
        snprintf(where.text, sizeof where.text, "from %s", mt_frame_text(job, own, place));
    else if (code.line > 0)
        snprintf(where.text, sizeof where.text, "%.200s:%d", basename(code.file), code.line);
    return where;
}

static double count_of(const mt_job *job, const int64_t *counts, const char *name)
{
    for (size_t event = 0; event < job->events.count; event++)
        if (counts[event] >= 0 && strcmp(job->events.rows[event].name, name) == 0)
            return (double)counts[event];
    return NAN;
}

mt_code_rates mt_code_rates_of(const mt_job *job, const int64_t *counts, int64_t self_ns)
{
    double cycles = count_of(job, counts, "PAPI_TOT_CYC");
    double flops = count_of(job, counts, "PAPI_FP_OPS");
    if (isnan(flops))
        flops = count_of(job, counts, "PAPI_DP_OPS");
    return (mt_code_rates){
        count_of(job, counts, "PAPI_TOT_INS") / cycles, flops * 1e9 / (double)self_ns,
        count_of(job, counts, "PAPI_MEM_SCY") / cycles,
        count_of(job, counts, "PAPI_BR_MSP") / count_of(job, counts, "PAPI_BR_INS")};
}
