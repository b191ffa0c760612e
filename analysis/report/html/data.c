#include "report/html/data.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

json_t *mt_json_text(const char *text)
{
    static const char more[] = "…";
    enum { MAX_BYTES = 1000 };
    char copy[MAX_BYTES + sizeof more];
    size_t length = strnlen(text, MAX_BYTES);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(copy, text, length);
    memcpy(copy + length, more, sizeof more);
    if (!text[length])
        copy[length] = '\0';
    mt_text_defuse(copy);
    return json_string(copy);
}

json_t *mt_json_place(const mt_job *job, int32_t site)
{
    char text[MT_PLACE_TEXT_SIZE];
    return site < 0 ? json_null() : mt_json_text(mt_place_text(&job->sites.rows[site].place, text));
}

json_t *mt_json_count(int64_t value)
{
    return value == MT_ABSENT ? json_null() : json_integer(value);
}

json_t *mt_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void mt_json_push(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

void mt_json_push_integers(json_t **array, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        mt_json_push(array, json_integer(values[i]));
}

mt_html_waiting *mt_html_waiting_of_ranks(const mt_job *job)
{
    mt_html_waiting *waiting = calloc(job->ranks.count + 1, sizeof *waiting);
    for (size_t i = 0; waiting && i < job->timeline.waits.count; i++) {
        const mt_wait_row *wait = &job->timeline.waits.rows[i];
        const mt_job_rank *rank = mt_job_find_rank(job, wait->rank);
        if (!rank)
            continue;
        waiting[rank - job->ranks.rows].all_ns += wait->wait_ns;
        if (wait->kind != MT_WAIT_FINALIZE)
            waiting[rank - job->ranks.rows].in_wall_ns += wait->wait_ns;
    }
    return waiting;
}
