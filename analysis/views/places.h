/* Call sites and regions as cells. MT_ABSENT gives blanks. */
#ifndef MT_VIEWS_PLACES_H
#define MT_VIEWS_PLACES_H

#include "model/job.h"
#include "views/rows.h"
#include "words/words.h"

#define MT_FUNCTION_COLUMN MT_VIEW_COLUMN("function", CODE, "the MPI function, by its C name")
#define MT_CALLER_COLUMNS                                                                          \
    MT_VIEW_COLUMN("caller", CODE, "the function that called it"),                                 \
        MT_VIEW_COLUMN("file", CODE, "the caller's source file"),                                  \
        MT_VIEW_COLUMN("line", ID, "the line of the call"),                                        \
        MT_READERS_COLUMN("place", CODE, "the caller, with its file and line")

/* The cells of MT_CALLER_COLUMNS, for use within MT_ROW. */
#define MT_CALLER_CELLS(job, site)                                                                 \
    mt_cell_text(mt_place_of(job, site)->caller), mt_cell_text(mt_place_of(job, site)->file),      \
        mt_cell_count(mt_place_of(job, site)->line > 0 ? mt_place_of(job, site)->line : -1),       \
        mt_cell_text(mt_words_place(job, site).text)

static inline const mt_place *mt_place_of(const mt_job *job, int32_t site)
{
    static const mt_place nowhere = {.caller = "", .file = ""};
    return site < 0 ? &nowhere : &job->sites.rows[site].place;
}

static inline mt_cell mt_cell_function_at(const mt_job *job, int32_t site)
{
    return mt_cell_text(site < 0 ? "" : job->functions.rows[job->sites.rows[site].function].name);
}

static inline mt_cell mt_cell_region(const mt_job *job, int32_t region)
{
    return mt_cell_text(region < 0 ? "" : job->regions.rows[region].name);
}

#endif
