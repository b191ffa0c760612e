#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/install.h"
#include "base/role.h"
#include "base/text.h"
#include "config.h"
#include "launch/record/record.h"

#define ANALYSIS "mpitally-analysis"
#define EVENTS "mpitally-events"

typedef struct {
    const char *name, *arguments, *help;
    const char *part; /* the program in libexec that runs it */
} command;

static const command commands[] = {
    {"record", "[OPTION...] PROGRAM", "Trace a program; goes after mpirun", NULL},
    {"report", "DIR [--html FILE]", "Say where the time went and which rank caused it", ANALYSIS},
    {"predict", "DIR [--balance]...", "Say how long the run would take with something changed",
     ANALYSIS},
    {"view", "DIR [--port N]", "Serve the HTML report, with single calls at any zoom", ANALYSIS},
    {"query", "DIR TABLE", "Print one table as CSV or JSON", ANALYSIS},
    {"status", "DIR", "Show where a running, hung or killed job stands", ANALYSIS},
    {"diff", "DIR DIR...", "Compare runs", ANALYSIS},
    {"export", "DIR --format F -o PATH", "Convert a trace to OTF2, Perfetto or folded stacks",
     ANALYSIS},
    {"jobs", "LOGDIR", "Rank a centre's jobs by lost core-hours", ANALYSIS},
    {"merge", "DIR", "Match messages and write job.h5", ANALYSIS},
    {"pack", "DIR", "Turn the spools of a killed job into HDF5 files", ANALYSIS},
    {"events", "", "List what this machine can count, and why not the rest", EVENTS},
};

static void print_help(FILE *stream)
{
    fputs("Usage: mpitally COMMAND [ARGUMENT...]\n"
          "Find out where an MPI job's time went, and which rank caused it.\n\n",
          stream);
    for (const command *each = commands; each < commands + MT_COUNT(commands); each++)
        fprintf(stream, "  %-7s %-22s  %s\n", each->name, each->arguments, each->help);
    fputs("\nTo begin:\n"
          "  mpirun -np 4 mpitally record ./app\n"
          "  mpitally report mpitally-app\n\n"
          "'mpitally COMMAND --help' gives a command's options; 'mpitally --version' the release\n"
          "and the MPIs that it can trace.\n",
          stream);
}

static const command *nearest_command(const char *name)
{
    const command *nearest = commands;
    for (const command *each = commands; each < commands + MT_COUNT(commands); each++)
        if (mt_text_distance(name, each->name) < mt_text_distance(name, nearest->name))
            nearest = each;
    return nearest;
}

static int refuse(const char *name, const command *nearest)
{
    if (mt_text_distance(name, nearest->name) <= 2)
        mt_say("'%s' is not a command; did you mean '%s'?", name, nearest->name);
    else if (strchr(name, '/') && access(name, X_OK) == 0)
        mt_say("'%s' is not a command; 'mpitally record PROGRAM' traces a program and "
               "'mpitally report DIR' reads a trace",
               name);
    else
        mt_say("'%s' is not a command; see 'mpitally --help'", name);
    return MT_EXIT_USAGE;
}

/* argv[0] is this program and argv[1] the command. */
static int run(const command *chosen, int argc, char **argv)
{
    if (!chosen->part)
        return mt_record_main(argc - 1, argv + 1);
    bool is_events = !strcmp(chosen->part, EVENTS);
    char path[PATH_MAX];
    if (mt_install_find(MT_BIN_TO_LIBEXEC, chosen->part, path) != MT_OK) {
        mt_say("'%s' is not part of this installation (was it configured --without-%s?): %s",
               chosen->name, is_events ? "libpfm" : "hdf5", mt_error_text());
        return MT_EXIT_UNUSABLE;
    }
    setenv(MT_DISABLE_VARIABLE, "1", 1); /* `merge` starts MPI, and is no job to log */
    argv += is_events;
    argv[0] = path;
    execv(path, argv);
    mt_say("cannot run %s: %m", path);
    return MT_EXIT_UNUSABLE;
}

static bool asks_for_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "-?") ||
           !strcmp(word, "help");
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return MT_EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        fputs(PACKAGE_STRING "\n" MT_ADAPTER_LINES, stdout);
        return 0;
    }
    if (asks_for_help(argv[1])) {
        if (argc == 2) {
            print_help(stdout);
            return 0;
        }
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    const command *nearest = nearest_command(argv[1]);
    return strcmp(argv[1], nearest->name) ? refuse(argv[1], nearest) : run(nearest, argc, argv);
}
