#include <argp.h>
#include <signal.h>
#include <strings.h>

#include "base/quantity.h"
#include "config.h"
#include "export/export.h"
#include "export/folded.h"
#include "export/names.h"
#include "export/otf2.h"
#include "export/perfetto.h"

typedef struct {
    const char *name;
    mt_status (*write)(const mt_job *job, const mt_selection *selection, const char *path);
    const char *needs; /* to be built */
    bool is_of_totals; /* it needs no timeline */
} format;

static const format formats[] = {
    {"otf2",
#ifdef HAVE_OTF2
     mt_export_otf2,
#endif
     .needs = "libotf2-trace-dev"},
    {"perfetto",
#ifdef HAVE_PERFETTO
     mt_export_perfetto,
#endif
     .needs = "libprotobuf-c-dev and protobuf-c-compiler"},
    {"folded", mt_export_folded, .is_of_totals = true},
};

typedef struct {
    char input[PATH_MAX], output[PATH_MAX];
    const format *format;
    mt_selection selection;
} request;

enum { OPTION_RANKS = 256, OPTION_FROM, OPTION_TO };

static const struct argp_option options[] = {
    {"format", 'f', "FORMAT", 0,
     "otf2 (for Vampir and ViTE), perfetto, or folded (for flame graphs)", 0},
    {"output", 'o', "PATH", 0,
     "Where to write: a file, a directory, or - for standard output; for otf2 a directory, or a "
     "NAME.otf2",
     0},
    {"ranks", OPTION_RANKS, "LIST", 0, "Only these ranks, as in 0-3,8", 0},
    {"from", OPTION_FROM, "TIME", 0, "Only from this time after MPI_Init, as in 1.5s", 0},
    {"to", OPTION_TO, "TIME", 0, "Only up to this time after MPI_Init, as in 1800ms", 0},
    {0},
};

static mt_status choose_format(request *wanted, const char *name)
{
    for (size_t i = 0; i < MT_COUNT(formats); i++)
        if (strcasecmp(name, formats[i].name) == 0) {
            wanted->format = &formats[i];
            return MT_OK;
        }
    return mt_fail(MT_ERR_INVALID, "there is no format '%s'; choose otf2, perfetto or folded",
                   name);
}

static mt_status check_request(const request *wanted)
{
    if (!*wanted->input)
        return mt_fail(MT_ERR_INVALID, "name the directory of a run");
    if (!wanted->format)
        return mt_fail(MT_ERR_INVALID, "choose --format otf2, perfetto or folded");
    if (!*wanted->output)
        return mt_fail(MT_ERR_INVALID, "say where to write it, with -o PATH");
    if (wanted->selection.from_ns >= wanted->selection.to_ns)
        return mt_fail(MT_ERR_INVALID, "--from must lie before --to");
    return MT_OK;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *wanted = state->input;
    mt_status status = MT_OK;
    if (key == 'f')
        status = choose_format(wanted, text + (*text == '='));
    else if (key == 'o')
        status = *text ? mt_parse_path(text, wanted->output) : MT_OK;
    else if (key == OPTION_RANKS)
        status = mt_rank_set_add(&wanted->selection.ranks, text);
    else if (key == OPTION_FROM)
        status = mt_parse_moment(text, &wanted->selection.from_ns);
    else if (key == OPTION_TO)
        status = mt_parse_moment(text, &wanted->selection.to_ns);
    else if (key == ARGP_KEY_ARG && !*wanted->input)
        status = mt_parse_path(text, wanted->input);
    else if (key == ARGP_KEY_END)
        status = check_request(wanted);
    else
        return ARGP_ERR_UNKNOWN;
    char clean[MT_EXPORT_TEXT_SIZE];
    if (status != MT_OK)
        argp_error(state, "%s", mt_export_text(clean, "%s", mt_error_text()));
    return 0;
}

static mt_status select_timeline(const mt_job *job, request *wanted)
{
    if (job->run.files.count == 0)
        return mt_fail(MT_ERR_NOT_FOUND,
                       "an export needs the ranks' traces, and %s has none beside it",
                       job->log_path ?: job->path);
    if (job->timeline.totals.traced_ranks == 0)
        return mt_fail(MT_ERR_NOT_FOUND, "%s has only totals; record it with --mode trace",
                       wanted->input);
    return mt_selection_apply(&wanted->selection, job);
}

static mt_status export_job(const mt_job *job, request *wanted)
{
    if (!wanted->format->is_of_totals)
        MT_TRY(select_timeline(job, wanted));
    for (size_t i = 0; i < job->notes.count; i++)
        if (job->notes.rows[i].kind != MT_NOTE_REMARK)
            mt_say("%s", job->notes.rows[i].text);
    return wanted->format->write(job, &wanted->selection, wanted->output);
}

static mt_status run(request *wanted)
{
    if (!wanted->format->write)
        return mt_fail(MT_ERR_UNAVAILABLE, "this mpitally was built without %s, which needs %s",
                       wanted->format->name, wanted->format->needs);
    mt_job job;
    MT_TRY(mt_job_open(wanted->input, &job));
    mt_status status = export_job(&job, wanted);
    mt_job_close(&job);
    return status;
}

int mt_export_command(int argc, char **argv)
{
    static const struct argp parser = {
        options, parse, "DIR", .doc = "Write a run's timeline or stacks for another viewer."};
    request wanted = {.selection = MT_SELECT_ALL};
    signal(SIGXFSZ, SIG_IGN);
    argp_parse(&parser, argc, argv, 0, NULL, &wanted);
    mt_status status = run(&wanted);
    mt_selection_free(&wanted.selection);
    if (status != MT_OK)
        mt_say("%s", mt_error_text());
    return status == MT_OK ? 0 : status == MT_ERR_INVALID ? 2 : 1;
}
