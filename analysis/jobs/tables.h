/* The tables of a listing, defined once for every format. */
#ifndef MT_JOBS_TABLES_H
#define MT_JOBS_TABLES_H

#include "jobs/listing.h"
#include "views/rows.h"

typedef struct {
    const char *name, *title, *about;
    const mt_view_column *columns;
    const mt_field *fields;
    const mt_field *terminal_fields; /* NULL where the terminal has sentences instead */
    size_t (*count)(const mt_listing *listing);
    mt_status (*row)(const mt_listing *listing, size_t index, mt_rows *rows);
} mt_jobs_table;

/* The jobs come first. It ends with one that has no name. */
extern const mt_jobs_table mt_jobs_tables[];

/* The first `most` rows. */
mt_status mt_jobs_table_fill(const mt_jobs_table *table, const mt_listing *listing, size_t most,
                             mt_rows *rows);

#endif
