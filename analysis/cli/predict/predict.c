#include "cli/predict/predict.h"

#include <math.h>
#include <string.h>

#include "base/quantity.h"
#include "base/rows.h"
#include "cli/commands.h"
#include "cli/predict/prediction.h"
#include "cli/predict/speeds.h"
#include "render/terminal/terminal.h"
#include "words/words.h"

enum { KEY_BALANCE = 0x100, KEY_FASTER, KEY_LATENCY, KEY_BANDWIDTH };

typedef struct {
    const char *directory;
    mt_changes changes;
    bool is_json;
} request;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    mt_scenario *scenario = &asked->changes.scenario;
    switch (key) {
    case KEY_BALANCE:
        scenario->balances = true;
        return 0;
    case KEY_FASTER:
        if (mt_changes_add_speedup(&asked->changes, argument) != MT_OK)
            argp_error(state, "--faster: %s", mt_error_text());
        return 0;
    case KEY_LATENCY:
        if (mt_parse_ns(argument, &scenario->latency_ns) != MT_OK)
            argp_error(state, "--latency: %s", mt_error_text());
        return 0;
    case KEY_BANDWIDTH:
        if (mt_parse_bandwidth(argument, &scenario->bytes_per_s) != MT_OK)
            argp_error(state, "--bandwidth: %s", mt_error_text());
        return 0;
    case 'f':
        asked->is_json = strcasecmp(argument, "json") == 0;
        if (!asked->is_json && strcasecmp(argument, "text") != 0)
            argp_error(state, "--format takes text or json");
        return 0;
    default:
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    }
}

static const struct argp_option options[] = {
    {"balance", KEY_BALANCE, NULL, 0,
     "Spread the work evenly over the ranks that have the same job", 0},
    {"faster", KEY_FASTER, "FUNCTION=FACTOR", 0,
     "Make a function, with what it calls, FACTOR times as fast, as in solve=2; may be repeated",
     0},
    {"latency", KEY_LATENCY, "TIME", 0, "Add this delay to every message, as in 20us", 0},
    {"bandwidth", KEY_BANDWIDTH, "RATE", 0,
     "Move each rank's messages at this rate, as in 12.5GB/s or 100Gbit/s", 0},
    {"format", 'f', "text|json", 0, "Sentences (default), or one object", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR",
    .doc = "Replay the run in DIR with something changed, and say how long it would take."
           "\vThe changes can be combined. With none, the replay gives the measured time."};

static void print_json(const mt_prediction *found)
{
    printf("{\"measured_seconds\": %.9f, \"predicted_seconds\": %.9f, \"gain_seconds\": %.9f, "
           "\"is_bound\": %s, \"replayed_share\": %.4f}\n",
           (double)found->measured_ns / 1e9, (double)found->predicted_ns / 1e9,
           (double)(found->measured_ns - found->predicted_ns) / 1e9,
           found->bound_reason ? "true" : "false", found->bound_reason ? 0 : found->replayed_share);
}

static void print_changes(mt_terminal *out, const mt_changes *changes, const mt_prediction *found)
{
    const mt_scenario *scenario = &changes->scenario;
    const char *label = "With       ";
    if (scenario->balances)
        mt_terminal_text(out, label, "the work spread evenly over %s",
                         found->between_groups_ns == MT_ABSENT
                             ? "the ranks"
                             : "the ranks that have the same job");
    MT_EACH (speedup, &changes->speedups) {
        if (isinf(speedup->factor))
            mt_terminal_text(out, label, "%s taking no time", speedup->function);
        else
            mt_terminal_text(out, label, "%s %g times as fast", speedup->function, speedup->factor);
    }
    if (scenario->latency_ns)
        mt_terminal_text(out, label, "%s more latency on every message",
                         mt_words_ns((double)scenario->latency_ns).text);
    if (isinf(scenario->bytes_per_s))
        mt_terminal_text(out, label, "no limit to the bandwidth");
    else if (scenario->bytes_per_s > 0)
        mt_terminal_text(out, label, "a bandwidth of %s/s for each rank",
                         mt_words_bytes(scenario->bytes_per_s).text);
    if (!scenario->balances && !changes->speedups.count && !scenario->latency_ns &&
        scenario->bytes_per_s <= 0)
        mt_terminal_text(out, label, "nothing changed; see 'mpitally predict --help'");
}

static mt_status print_text(const mt_changes *changes, const mt_prediction *found)
{
    mt_terminal out = mt_terminal_begin(stdout);
    double gain_ns = (double)(found->measured_ns - found->predicted_ns);
    mt_short_text predicted = mt_words_ns((double)found->predicted_ns),
                  change = mt_words_ns(fabs(gain_ns));
    mt_short_text share = mt_words_percent(fabs(gain_ns) / (double)MAX(found->measured_ns, 1));
    mt_terminal_text(&out, "Measured   ", "%s", mt_words_ns((double)found->measured_ns).text);
    print_changes(&out, changes, found);
    if (found->bound_reason)
        mt_terminal_headline(
            &out, "Predicted  ",
            "at least %s: at most %s (%s) less. This is a bound from the totals, since %s.",
            predicted.text, change.text, share.text, found->bound_reason);
    else if (fabs(gain_ns) < (double)found->measured_ns / 2000)
        mt_terminal_headline(&out, "Predicted  ", "%s: the same", predicted.text);
    else
        mt_terminal_headline(&out, "Predicted  ", "%s: %s (%s) %s", predicted.text, change.text,
                             share.text, gain_ns > 0 ? "less" : "more");
    if (!found->bound_reason && found->replayed_share < 1)
        mt_terminal_text(&out, "           ",
                         "The timeline holds %s of the run. The rest is taken to %s.",
                         mt_words_percent(found->replayed_share).text,
                         found->is_extrapolated ? "change alike" : "stay as it is");
    if (changes->scenario.balances && found->between_groups_ns > 0)
        mt_terminal_text(&out, "           ",
                         "The ranks have different jobs. Evening those out too, with nothing else "
                         "changed, would gain %s.",
                         mt_words_ns((double)found->between_groups_ns).text);
    return mt_terminal_end(&out);
}

static mt_status predict(request *asked, mt_job *job, mt_speeds *speeds)
{
    mt_scenario *scenario = &asked->changes.scenario;
    mt_prediction found;
    MT_TRY(mt_job_open(asked->directory, job));
    MT_TRY(mt_speeds_find(job, &asked->changes, speeds));
    scenario->frame_speeds = speeds->frames;
    scenario->site_speeds = speeds->sites;
    MT_TRY(mt_predict(job, scenario, &found));
    mt_command_warn(job, false);
    if (!asked->is_json)
        return print_text(&asked->changes, &found);
    print_json(&found);
    return MT_OK;
}

int mt_predict_command(int argc, char **argv)
{
    request asked = {0};
    mt_command_parse(&parser, argc, argv, &asked);
    mt_job job;
    mt_speeds speeds = {0};
    mt_status status = predict(&asked, &job, &speeds);
    free(speeds.frames);
    free(speeds.sites);
    free(asked.changes.speedups.rows);
    mt_job_close(&job);
    return mt_command_finish(status);
}
