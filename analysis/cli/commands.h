/* The commands of mpitally-analysis. Each parses its own arguments, of which the first is
 * "mpitally COMMAND", and returns the exit status. */
#ifndef MT_CLI_COMMANDS_H
#define MT_CLI_COMMANDS_H

#include <argp.h>

#include "model/window/window.h"

enum { MT_EXIT_DONE, MT_EXIT_INPUT, MT_EXIT_USAGE, MT_EXIT_EXCEEDED };

int mt_pack_command(int argc, char **argv);
int mt_query_command(int argc, char **argv);
int mt_report_command(int argc, char **argv);
int mt_status_command(int argc, char **argv);
int mt_diff_command(int argc, char **argv);

/* A path as its typist means it, such as '~/run'. `what` names it in an error. */
void mt_command_parse_path(struct argp_state *state, const char *what, const char *argument,
                           char path[PATH_MAX]);

/* For a parser's keys other than its options: takes exactly one DIR. */
error_t mt_command_parse_directory(int key, char *argument, struct argp_state *state,
                                   const char **directory);

enum { MT_MAX_TOP = 1000000 };

/* An option's number, from 1 to `most`. */
size_t mt_command_parse_count(struct argp_state *state, const char *option, const char *argument,
                              long most);

/* argp_parse, with this program's exit status for wrong usage. */
void mt_command_parse(const struct argp *parser, int argc, char **argv, void *input);

/* --from, --to, --region and --ranks, as a child parser. Its input is a zeroed mt_window_request.
 */
extern const struct argp mt_window_parser;

/* A run, and the part of it that was asked for. Zero is the closed one. */
typedef struct {
    const mt_job *job; /* one of the two */
    mt_job whole, window;
} mt_command_job;

/* Close it also after a failure. */
mt_status mt_command_open(const char *path, const mt_window_request *window, bool needs_merge,
                          mt_command_job *opened);
void mt_command_close(mt_command_job *opened);

/* Says on standard error what makes the job's figures partial. */
void mt_command_warn(const mt_job *job, bool about_timeline);

/* Call it once all is closed. Flushes standard output, says what failed if anything did, and gives
 * the exit status. */
int mt_command_finish(mt_status status);

#endif
