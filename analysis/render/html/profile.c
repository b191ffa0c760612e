#include "render/html/profile.h"

#include "views/charts/source.h"

/* A function is in a flame if it has one of so many parts of its time. */
enum { JOB_PARTS = 4000, ALL_RANKS_PARTS = 25000, LEAST_PARTS = 50 };
enum { LISTINGS = 100 };

/* null if the rank's trace cannot be read. */
static json_t *list_flame(const mt_flame_maker *maker, const mt_job_rank *rank, int64_t parts,
                          mt_html_code *code)
{
    mt_flame flame;
    mt_status status = mt_flame_make(maker, rank, MAX(parts, LEAST_PARTS), &flame);
    json_t *rows = status == MT_OK ? json_array() : json_null();
    if (status == MT_OK)
        MT_HASH_EACH (row, &flame)
            MT_JSON_PUSH_NUMBERS(&rows, mt_html_use_frame(code, row->key.frame), row->key.state,
                                 row->key.function, row->key.is_rest, row->duration_ns);
    mt_hash_free(&flame);
    return json_pack("{si so sb}", "rank", rank ? rank->rank : MT_ABSENT, "rows", rows, //
                     "hasMpi", !rank || maker->job->run.files.count > 0);
}

json_t *mt_html_flame(const mt_flame_maker *maker, const mt_job_rank *rank, mt_html_code *code)
{
    return list_flame(maker, rank, JOB_PARTS, code);
}

json_t *mt_html_flames(const mt_flame_maker *maker, const mt_focus *focus, int halvings,
                       mt_html_code *code)
{
    json_t *list = json_array();
    if (maker->job->frames.count == 0)
        return list;
    mt_json_push(&list, list_flame(maker, NULL, JOB_PARTS >> halvings, code));
    for (size_t i = 0; i < focus->count; i++) {
        int64_t parts = MIN(ALL_RANKS_PARTS / (int64_t)focus->count, JOB_PARTS);
        mt_json_push(&list, list_flame(maker, focus->ranks[i], parts >> halvings, code));
    }
    return list;
}

static json_t *list_listing(const mt_listing *listing, mt_html_code *code)
{
    json_t *lines = json_array();
    MT_EACH (at, &listing->lines) {
        /* Defusing would make a tab a question mark. */
        char text[4 * MT_MAX_SOURCE_LINE + 1] = "";
        size_t length = 0;
        for (const char *letter = at->text; letter && *letter; letter++)
            do
                text[length++] = (char)(*letter == '\t' || *letter == '\f' ? ' ' : *letter);
            while (*letter == '\t' && length % 4);
        mt_json_push(&lines, json_pack("[iIIo]", at->line, (json_int_t)at->self_ns,
                                       (json_int_t)at->total_ns,
                                       at->text ? mt_json_text(text) : json_null()));
    }
    return json_pack("{si sI sI so so}", "routine", mt_html_use_routine(code, listing->routine),
                     "self", (json_int_t)listing->self_ns, "total", (json_int_t)listing->total_ns,
                     "absent", mt_json_text(listing->absent), "lines", lines);
}

json_t *mt_html_listings(bool with_text, int halvings, mt_html_code *code)
{
    mt_listings listings;
    mt_status status = mt_listings_make(code->job, LISTINGS >> halvings, with_text, &listings);
    json_t *list = status == MT_OK ? json_array() : NULL;
    MT_EACH (listing, &listings.list)
        mt_json_push(&list, list_listing(listing, code));
    mt_listings_free(&listings);
    return list;
}
