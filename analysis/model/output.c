#include "model/output.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"

enum { MAX_LINKS = 40 };

/* Looks at each name on the way, since the last link may lead to no file yet. */
static bool has_name_of_trace(const char *path)
{
    char at[PATH_MAX], target[PATH_MAX];
    snprintf(at, sizeof at, "%s", path);
    for (int links = 0; links < MAX_LINKS; links++) {
        char *slash = strrchr(at, '/'), *name = slash ? slash + 1 : at;
        if (mt_run_is_own_name(name))
            return true;
        ssize_t length = readlink(at, target, sizeof target);
        if (length < 0)
            break;
        name = *target == '/' ? at : name;
        snprintf(name, sizeof at - (size_t)(name - at), "%.*s", (int)length, target);
    }
    return false;
}

static bool is_same_file(const struct stat *about, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == about->st_dev &&
           other.st_ino == about->st_ino;
}

/* run.id and a damaged trace cannot be told by what they hold. */
static bool is_file_of_run(const mt_run *run, const struct stat *about)
{
    char path[PATH_MAX];
    MT_EACH (file, &run->files) {
        mt_run_path(run->directory, file->rank, "h5", path);
        if (file->has_trace && is_same_file(about, path))
            return true;
        mt_run_path(run->directory, file->rank, "spool", path);
        if (file->has_spool && is_same_file(about, path))
            return true;
    }
    snprintf(path, sizeof path, "%s/run.id", run->directory ? run->directory : ".");
    return is_same_file(about, path);
}

mt_status mt_output_check(const mt_job *job, const char *path)
{
    struct stat about;
    bool is_there = stat(path, &about) == 0;
    if (has_name_of_trace(path))
        return mt_fail(MT_ERR_CONFLICT, "will not write %s: %s; choose another name", path,
                       is_there ? "it is a file of a run"
                                : "it would be taken for a file of a run");
    if (is_there && S_ISREG(about.st_mode) &&
        (mt_run_begins_as_trace(path) || is_file_of_run(&job->run, &about)))
        return mt_fail(MT_ERR_CONFLICT,
                       "will not write %s: it is a file of a run, or other HDF5 data; choose "
                       "another name",
                       path);
    return MT_OK;
}

/* That of its directory, or of a job.h5 that was given another. */
static const char *run_name(const mt_job *job, char buffer[PATH_MAX])
{
    if (!realpath(job->run.directory ? job->run.directory : job->path, buffer))
        return "trace";
    char *name = strrchr(buffer, '/') + 1, *dot = strrchr(name, '.');
    if (job->run.directory)
        return name;
    if (strcmp(name, "job.h5") == 0)
        return basename(dirname(buffer));
    if (dot && dot > name)
        *dot = '\0';
    return name;
}

static mt_status choose_path(mt_output *output, const mt_job *job, const char *path,
                             const char *suffix)
{
    char buffer[PATH_MAX];
    struct stat about;
    int length;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        length = snprintf(output->path, sizeof output->path, "%s%s%s%s", path,
                          path[strlen(path) - 1] == '/' ? "" : "/", run_name(job, buffer), suffix);
    else
        length = snprintf(output->path, sizeof output->path, "%s", path);
    return length < PATH_MAX ? MT_OK : mt_fail(MT_ERR_LIMIT, "the path %.60s... is too long", path);
}

mt_status mt_output_open(mt_output *output, const mt_job *job, const char *path, const char *suffix)
{
    if (strcmp(path, "-") == 0) {
        *output = (mt_output){stdout, "standard output"};
        return MT_OK;
    }
    output->stream = NULL;
    MT_TRY(choose_path(output, job, path, suffix));
    MT_TRY(mt_output_check(job, output->path));
    output->stream = fopen(output->path, "we");
    return output->stream ? MT_OK : mt_fail(MT_ERR_SYSTEM, "cannot write %s: %m", output->path);
}

mt_status mt_output_close(mt_output *output, mt_status status)
{
    bool is_file = output->stream != stdout;
    bool failed = fflush(output->stream) != 0 || ferror(output->stream);
    failed |= is_file && fclose(output->stream) != 0;
    output->stream = NULL;
    if (failed && status == MT_OK)
        status = mt_fail(MT_ERR_SYSTEM, "cannot write %s: %m", output->path);
    struct stat about;
    if (status != MT_OK && is_file && lstat(output->path, &about) == 0 && S_ISREG(about.st_mode))
        unlink(output->path);
    return status;
}
