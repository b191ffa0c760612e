/* The functions, or the call sites, by the time spent in them. */
#ifndef MT_VIEWS_CALL_TIMES_H
#define MT_VIEWS_CALL_TIMES_H

#include "views/report.h"
#include "views/rows.h"
#include "words/words.h"

typedef struct {
    size_t row; /* of job->functions or job->sites */
    int32_t function;
    int64_t calls, duration_ns;
    bool is_unfinished; /* it stands for the calls there that never returned */
} mt_call_time;

typedef MT_ARRAY(mt_call_time) mt_call_times;

/* The longest comes first. Readers get what lies within wall time: unfinished calls too, but not
 * MPI_Init and MPI_Finalize. The caller frees the rows. */
typedef mt_status mt_call_times_list(const mt_job *job, bool for_readers, mt_call_times *times);
mt_call_times_list mt_call_times_of_functions, mt_call_times_of_sites;

/* Gives `add` each of them, or with `in_brief` the few that the terminal has room for. */
mt_status mt_call_times_fill(const mt_report *report, mt_call_times_list *list, bool in_brief,
                             mt_status (*add)(const mt_report *, const mt_call_time *, mt_rows *),
                             mt_rows *rows);

/* "MPI_Recv", or "MPI_Recv (unfinished)". */
mt_phrase mt_call_time_name(const mt_job *job, const mt_call_time *time);

#endif
