/* The program's functions and their counters as cells. */
#ifndef MT_VIEWS_CODE_CELLS_H
#define MT_VIEWS_CODE_CELLS_H

#include "model/job.h"
#include "views/rows.h"
#include "words/words.h"

/* A function, and a line in it. */
typedef struct {
    const char *function, *file;
    int32_t line;
} mt_code_line;

/* The frame's line; without one, the first of the routine. Blanks for MT_ABSENT. */
mt_code_line mt_code_line_of(const mt_job *job, int32_t routine, int32_t frame);
mt_code_line mt_code_line_at(const mt_job *job, int32_t frame);

/* "file.c:12" for the user's own code; else "from caller (file.c:12)", or "under caller" for a
 * function without a name. "" if none of that is known. */
mt_phrase mt_code_whereabouts(const mt_job *job, int32_t routine, int32_t frame);

#define MT_CODE_COLUMNS(line_meaning)                                                              \
    MT_VIEW_COLUMN("function", CODE, "a function of the program, or MODULE+0xSTART"),              \
        MT_VIEW_COLUMN("file", CODE, "its source file"), MT_VIEW_COLUMN("line", ID, line_meaning)

#define MT_CODE_CELLS(code)                                                                        \
    mt_cell_text((code).function), mt_cell_text((code).file),                                      \
        mt_cell_count((code).line > 0 ? (code).line : MT_ABSENT)

/* What follows from a function's own counts. */
typedef struct {
    double instructions_per_cycle, flops_per_second, memory_stall_share, branch_miss_share;
} mt_code_rates;

/* `counts` has one for each of the job's events, or MT_ABSENT. */
mt_code_rates mt_code_rates_of(const mt_job *job, const int64_t *counts, int64_t self_ns);

#define MT_CODE_RATE_COLUMNS                                                                       \
    MT_VIEW_COLUMN("instructions_per_cycle", NUMBER, "PAPI_TOT_INS / PAPI_TOT_CYC"),               \
        MT_VIEW_COLUMN("flops_per_second", COUNT,                                                  \
                       "PAPI_FP_OPS, or else PAPI_DP_OPS, over self time"),                        \
        MT_VIEW_COLUMN("memory_stall_share", SHARE, "PAPI_MEM_SCY / PAPI_TOT_CYC"),                \
        MT_VIEW_COLUMN("branch_miss_share", SHARE, "PAPI_BR_MSP / PAPI_BR_INS")

#define MT_CODE_RATE_CELLS(rates)                                                                  \
    mt_cell_real((rates).instructions_per_cycle), mt_cell_real((rates).flops_per_second),          \
        mt_cell_real((rates).memory_stall_share), mt_cell_real((rates).branch_miss_share)

#endif
