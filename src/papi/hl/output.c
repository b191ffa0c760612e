#include "papi/hl/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "papi/hl/report.h"

enum { PATH_SIZE = PATH_MAX + 128 };

static int64_t loaded_epoch_ns;
static pid_t loading_process;

__attribute__((constructor)) static void note_loading(void)
{
    loaded_epoch_ns = mt_clock_ns(CLOCK_REALTIME);
    loading_process = getpid();
}

static bool has_entries(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return false;
    int count = 0;
    while (count < 3 && readdir(directory)) /* two are . and .. */
        count++;
    closedir(directory);
    return count == 3;
}

/* A directory last changed before this program began holds an earlier run; one changed since holds
 * the reports of other ranks. The new name depends only on the old directory, so of the ranks that
 * race here one renames it, and the others fail on a target that is not empty. */
static void set_earlier_run_aside(const char *directory)
{
    struct stat old;
    if (!has_entries(directory) || stat(directory, &old) != 0 ||
        old.st_mtim.tv_sec * MT_NS_PER_SECOND + old.st_mtim.tv_nsec >= loaded_epoch_ns)
        return;
    struct tm time;
    char stamp[32], target[PATH_SIZE + 64];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&old.st_mtim.tv_sec, &time));
    snprintf(target, sizeof target, "%s-%s.%06ld", directory, stamp, old.st_mtim.tv_nsec / 1000);
    rename(directory, target);
}

/* The kernel's own stamp can lag by a tick, which would date this run's reports before its start.
 */
static void stamp_exactly(const char *directory)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, directory, times, 0);
}

/* The launcher's rank; the process id outside a job, and in the child of a fork. */
static long first_number(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK",
                                            "ALPS_APP_PE", "SLURM_PROCID"};
    for (size_t i = 0; getpid() == loading_process && i < MT_COUNT(variables); i++) {
        char *text = getenv(variables[i]), *end;
        long rank = text ? strtol(text, &end, 10) : -1;
        if (rank >= 0 && end != text)
            return rank;
    }
    return getpid();
}

static FILE *create_report(const char *directory, char *path, size_t size)
{
    long number = first_number();
    for (long spare = getpid();; number = spare++) {
        mkdir(directory, 0777);
        snprintf(path, size, "%s/rank_%06ld.json", directory, number);
        mt_descriptor kept;
        if (mt_descriptor_keep(&kept, open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)))
            return fdopen(kept.number, "w");
        if (errno != EEXIST)
            return NULL;
    }
}

void mt_hl_output_write(const mt_hl_thread *threads)
{
    const mt_hl_settings *settings = threads->settings;
    char directory[PATH_SIZE], path[PATH_SIZE + 64];
    snprintf(directory, sizeof directory, "%s/papi_hl_output", settings->directory);
    set_earlier_run_aside(directory);

    mt_anchor end = mt_clock_anchor();
    FILE *file = create_report(directory, path, sizeof path);
    if (file)
        stamp_exactly(directory);
    bool written = file && mt_hl_report_print(threads, &end, file);
    if (file && fclose(file) != 0)
        written = false;
    if (!written) {
        mt_say("cannot write %s: %m; the regions follow on standard output", path);
        if (file)
            unlink(path);
    } else if (settings->verbose) {
        mt_say("wrote the regions to %s", path);
    }
    if (settings->print_report || !written)
        mt_hl_report_print(threads, &end, stdout);
}
