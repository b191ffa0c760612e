#include "jobs/reading.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/rows.h"
#include "jobs/summarize.h"
#include "timeline/engine/team.h"

enum {
    FILES_PER_TASK = 256,
    LARGEST_SUMMARY = 4 << 20,
    LARGEST_CHECKED = 16 << 20, /* larger tables are checked when a report reads them */
    MERGE_SECONDS = 120,
    MERGE_MEGABYTES = 8192,
    NO_GROUP = 65534,
};

static mt_status read_finished(const mt_log *log, mt_log_file *file)
{
    char *body = NULL;
    if (log->summary.head.bytes > LARGEST_SUMMARY)
        return mt_fail(MT_ERR_CORRUPT, "is damaged: its summary is too large");
    if (log->job.head.bytes <= LARGEST_CHECKED)
        MT_TRY(mt_log_read(log, &log->job, &body));
    free(body);
    MT_TRY(mt_log_read(log, &log->summary, &body));
    file->result = body;
    file->result_bytes = (uint32_t)log->summary.head.bytes;
    file->owns_result = true;
    return MT_OK;
}

static void read_if_finished(mt_log_file *file)
{
    mt_log log;
    int descriptor = mt_log_file_open(file);
    if (descriptor < 0)
        return;
    mt_status status = mt_log_open(descriptor, &log);
    if (status == MT_OK && log.header.is_finished)
        status = read_finished(&log, file);
    if (status != MT_OK)
        mt_log_file_fail(file, status);
    close(descriptor);
}

static mt_status read_some(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    mt_log_files *found = context;
    size_t first = (size_t)task * FILES_PER_TASK;
    for (size_t i = first; i < MIN(first + FILES_PER_TASK, found->files.count); i++)
        if (!found->files.rows[i].result)
            read_if_finished(&found->files.rows[i]);
    return MT_OK;
}

/* The log names the files that its symbols are read from, so root does that as the log's owner. */
static mt_status confine(uid_t owner)
{
    const rlim_t bytes = (rlim_t)MERGE_MEGABYTES << 20;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
#ifndef __SANITIZE_ADDRESS__
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#endif
    alarm(MERGE_SECONDS);
    if (geteuid() != 0 || owner == 0)
        return MT_OK;
    const struct passwd *user = getpwuid(owner);
    gid_t group = user ? user->pw_gid : NO_GROUP;
    if ((user ? initgroups(user->pw_name, group) : setgroups(0, NULL)) != 0 || setgid(group) != 0 ||
        setuid(owner) != 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot be read with its owner's rights: %m");
    const char *scratch = getenv("TMPDIR");
    if (scratch && access(scratch, W_OK | X_OK) != 0)
        unsetenv("TMPDIR");
    return MT_OK;
}

static mt_status summarize_any(int descriptor, const mt_log_file *file, FILE *out)
{
    mt_log log;
    MT_TRY(confine(file->owner));
    MT_TRY(mt_log_open(descriptor, &log));
    return mt_summarize_log(&log, file->path, out);
}

/* Its exit status is a mt_status, and its output the summary or the failure's text. */
static _Noreturn void run_child(int descriptor, const mt_log_file *file, int output)
{
    FILE *out = fdopen(output, "w");
    mt_say_set_stream((mt_stream_id){0});
    mt_status status = out ? summarize_any(descriptor, file, out) : MT_ERR_NO_MEMORY;
    if (out && status != MT_OK)
        fputs(mt_error_text(), out);
    _exit(out && fflush(out) == 0 ? (int)status : MT_ERR_NO_MEMORY);
}

typedef struct {
    pid_t process; /* 0 if there is none */
    int output;
    mt_log_file *file;
} child;

static void start_child(mt_log_file *file, child *started)
{
    int descriptor = mt_log_file_open(file);
    if (descriptor < 0)
        return;
    int output = memfd_create("mpitally", MFD_CLOEXEC);
    pid_t process = output >= 0 ? fork() : -1;
    if (process == 0)
        run_child(descriptor, file, output);
    if (process > 0)
        *started = (child){process, output, file};
    else
        mt_log_file_fail(file, mt_fail(MT_ERR_SYSTEM, "cannot be read: %m"));
    if (process < 0 && output >= 0)
        close(output);
    close(descriptor);
}

static mt_status take_output(const child *ended, int how)
{
    struct stat about;
    if (WIFSIGNALED(how) && WTERMSIG(how) == SIGALRM)
        return mt_fail(MT_ERR_CORRUPT, "takes more than %d s to merge; try 'mpitally report' on it",
                       MERGE_SECONDS);
    if (WIFSIGNALED(how))
        return mt_fail(MT_ERR_SYSTEM, "may be damaged: its reader ended by signal %d",
                       WTERMSIG(how));
    if (fstat(ended->output, &about) != 0 || about.st_size > LARGEST_SUMMARY)
        return mt_fail(MT_ERR_CORRUPT, "is damaged: its summary is too large");
    char *result = calloc(1, (size_t)about.st_size + 1);
    if (!result || pread(ended->output, result, (size_t)about.st_size, 0) != about.st_size) {
        free(result);
        return mt_fail_memory();
    }
    ended->file->status = WEXITSTATUS(how);
    ended->file->result = result;
    ended->file->result_bytes = (uint32_t)about.st_size + 1;
    ended->file->owns_result = true;
    return MT_OK;
}

static void await_child(child *started)
{
    int how = 0;
    if (!started->process)
        return;
    TEMP_FAILURE_RETRY(waitpid(started->process, &how, 0));
    mt_status status = take_output(started, how);
    if (status != MT_OK)
        mt_log_file_fail(started->file, status);
    close(started->output);
    *started = (child){0};
}

/* An unfinished log has to be merged. That happens in a process of its own, so that no log can
 * crash or hold up the listing. */
static void read_unfinished(mt_log_files *found, size_t processes)
{
    child children[MT_TEAM_MAX_THREADS] = {{0}};
    size_t turn = 0;
    signal(SIGCHLD, SIG_DFL);
    MT_EACH (file, &found->files) {
        if (file->result)
            continue;
        await_child(&children[turn]);
        start_child(file, &children[turn]);
        turn = (turn + 1) % processes;
    }
    for (size_t i = 0; i < processes; i++)
        await_child(&children[i]);
}

mt_status mt_log_files_read(mt_log_files *found)
{
    mt_team team = mt_team_alone(0);
    int64_t tasks = (int64_t)howmany(found->files.count, FILES_PER_TASK);
    MT_TRY(mt_team_run(&team, "reading logs", 0, tasks, read_some, found));
    read_unfinished(found, (size_t)team.threads);
    return MT_OK;
}
