#include "cli/view/view.h"

#include "cli/commands.h"
#include "cli/view/server.h"
#include "render/html/html.h"

/* Whatever the page asks for lies within this, so that sums of its numbers cannot overflow. */
#define MOST_NUMBER (INT64_C(1) << 60)

typedef struct {
    const char *directory;
    uint16_t port; /* 0: any that is free */
} request;

typedef struct {
    mt_job job;
    mt_report report;
    mt_flame_maker maker;
    char *page;
    size_t page_bytes;
} served;

static mt_status read_number(const struct evkeyvalq *query, const char *name, int64_t *number)
{
    const char *text = evhttp_find_header(query, name);
    char *end = NULL;
    *number = text ? strtoll(text, &end, 10) : 0;
    if (!text || end == text || *end || *number > MOST_NUMBER || *number < -MOST_NUMBER)
        return mt_fail(MT_ERR_INVALID, "'%s' must be a whole number", name);
    return MT_OK;
}

static mt_status answer_page(void *context, const struct evkeyvalq *query, FILE *out)
{
    const served *run = context;
    (void)query;
    return fwrite(run->page, run->page_bytes, 1, out) == 1 ? MT_OK : mt_fail_memory();
}

static mt_status answer_detail(void *context, const struct evkeyvalq *query, FILE *out)
{
    const served *run = context;
    int64_t first, last;
    mt_span span;
    MT_TRY(read_number(query, "first", &first));
    MT_TRY(read_number(query, "last", &last));
    MT_TRY(read_number(query, "from", &span.from_ns));
    MT_TRY(read_number(query, "to", &span.to_ns));
    if (span.from_ns >= span.to_ns)
        return mt_fail(MT_ERR_INVALID, "'from' must lie before 'to'");
    return mt_html_write_detail(out, &run->maker, first, last, span);
}

static mt_status answer_flame(void *context, const struct evkeyvalq *query, FILE *out)
{
    const served *run = context;
    int64_t number;
    MT_TRY(read_number(query, "rank", &number));
    const mt_job_rank *rank =
        number == (int32_t)number ? mt_job_find_rank(&run->job, (int32_t)number) : NULL;
    return rank ? mt_html_write_flame(out, &run->maker, rank)
                : mt_fail(MT_ERR_INVALID, "that rank has no trace");
}

static mt_status answer_pairs(void *context, const struct evkeyvalq *query, FILE *out)
{
    const served *run = context;
    mt_square square;
    MT_TRY(read_number(query, "sender", &square.sender));
    MT_TRY(read_number(query, "receiver", &square.receiver));
    MT_TRY(read_number(query, "size", &square.size));
    return mt_html_write_pairs(out, &run->job, square);
}

static const mt_route routes[] = {
    {"", "text/html; charset=utf-8", answer_page},
    {"detail", "application/json", answer_detail},
    {"flame", "application/json", answer_flame},
    {"pairs", "application/json", answer_pairs},
    {0},
};

static mt_status make_page(served *run)
{
    FILE *stream = open_memstream(&run->page, &run->page_bytes);
    if (!stream)
        return mt_fail_memory();
    mt_status status = mt_html_write_served(stream, &run->report, &run->maker);
    return fclose(stream) == 0 ? status : mt_fail_memory();
}

static mt_status serve(const request *asked, served *run)
{
    MT_TRY(mt_job_open(asked->directory, &run->job));
    MT_TRY(mt_report_open(&run->job, true, &run->report));
    MT_TRY(mt_flame_maker_open(&run->job, &run->maker));
    MT_TRY(make_page(run));
    return mt_serve(asked->port, routes, run);
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key != 'p')
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    argument += *argument == '=';
    asked->port = strcmp(argument, "0") == 0
                      ? 0
                      : (uint16_t)mt_command_parse_count(state, "--port", argument, UINT16_MAX);
    return 0;
}

int mt_view_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"port", 'p', "N", 0, "Listen on this port (default: any that is free)", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .args_doc = "DIR",
        .doc = "Serve the HTML report of the run in DIR, with single calls at any zoom."
               "\vIt listens on 127.0.0.1 and answers only the link that it prints, which has a "
               "new secret each time. Ctrl-C ends it."};
    request asked = {0};
    mt_command_parse(&parser, argc, argv, &asked);
    served run = {0};
    mt_status status = serve(&asked, &run);
    free(run.page);
    mt_flame_maker_close(&run.maker);
    mt_report_close(&run.report);
    mt_job_close(&run.job);
    return mt_command_finish(status);
}
