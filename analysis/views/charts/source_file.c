#include "views/charts/source_file.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

enum { MAX_SOURCE_BYTES = 16 << 20 };

static bool has_source_suffix(const char *path)
{
    static const char *const suffixes[] = {"c",   "h",   "cc",  "cpp", "cxx", "c++", "hh",  "hpp",
                                           "hxx", "tcc", "tpp", "ipp", "inl", "cu",  "cuh", "hip",
                                           "f",   "for", "ftn", "fpp", "f77", "f90", "f95", "f03",
                                           "f08", "f18", "py",  "pyx", "rs"};
    const char *dot = strrchr(basename(path), '.');
    for (size_t i = 0; dot && i < MT_COUNT(suffixes); i++)
        if (strcasecmp(dot + 1, suffixes[i]) == 0)
            return true;
    return false;
}

/* Whether everybody can reach and read it. `path` has no links, and is used up. */
static bool is_public(char *path, const struct stat *file)
{
    struct stat folder;
    for (char *slash; (slash = strrchr(path, '/')) > path;) {
        *slash = '\0';
        if (stat(path, &folder) != 0 || !(folder.st_mode & S_IXOTH))
            return false;
    }
    return file->st_mode & S_IROTH;
}

/* Otherwise one user's trace could get another's private files into a report. */
static bool is_for_run(const mt_job *job, char *path, const struct stat *file)
{
    char trace[PATH_MAX];
    struct stat run;
    if (job->run.files.count) {
        const mt_run_file *first = job->run.files.rows;
        mt_run_path(job->run.directory, first->rank, first->has_trace ? "h5" : "spool", trace);
    }
    return (stat(job->run.files.count ? trace : job->path, &run) == 0 &&
            run.st_uid == file->st_uid) ||
           is_public(path, file);
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* "solve" of "grid::Solver<3>::solve(int) const", or "" if the name is not of that form. */
static void bare_name(const char *name, char *word, size_t size)
{
    const char *start = name;
    size_t length = 0;
    int depth = 0;
    for (const char *at = name; *at && !(depth == 0 && length && strchr("(.", *at)); at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 && is_in_word(*at) && (at == name || !is_in_word(at[-1])))
            start = at;
        if (depth == 0 && is_in_word(*at))
            length = (size_t)(at - start) + 1;
    }
    snprintf(word, size, "%.*s", (int)length, start);
}

/* A file of the same path in another project, say. Names that no author wrote prove nothing. */
static bool lacks_routine(const char *text, const mt_job_routine *routine)
{
    char word[128];
    bare_name(routine->name, word, sizeof word);
    bool is_written = *word && !strstr(routine->name, "lambda") &&
                      !strstr(routine->name, "operator") && !strstr(routine->name, "omp") &&
                      strncasecmp(word, "main", 4) != 0;
    return is_written && !strcasestr(text, word);
}

static mt_status check(const mt_job *job, char *path, const struct stat *file)
{
    if (!S_ISREG(file->st_mode) || file->st_size > MAX_SOURCE_BYTES)
        return mt_fail(MT_ERR_INVALID, "it is not a source file");
    if (!is_for_run(job, path, file))
        return mt_fail(MT_ERR_PERMISSION, "it is private, and not the file of the run's owner");
    if (file->st_mtim.tv_sec > job->info.launch_epoch_ns / MT_NS_PER_SECOND ||
        file->st_mtim.tv_sec * MT_NS_PER_SECOND + file->st_mtim.tv_nsec > job->info.launch_epoch_ns)
        return mt_fail(MT_ERR_CONFLICT, "it has changed since the run began");
    return MT_OK;
}

static mt_status read_open(const mt_job *job, char *path, int descriptor, char **text)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0)
        return mt_fail(MT_ERR_SYSTEM, "%m");
    MT_TRY(check(job, path, &file));
    if (!(*text = calloc((size_t)file.st_size + 1, 1)))
        return mt_fail_memory();
    if (read(descriptor, *text, (size_t)file.st_size) != file.st_size ||
        strlen(*text) != (size_t)file.st_size)
        return mt_fail(MT_ERR_CORRUPT, "it cannot be read as text");
    return MT_OK;
}

mt_status mt_source_file_read(const mt_job *job, const mt_job_routine *routine, char **text)
{
    char path[PATH_MAX];
    *text = NULL;
    if (*routine->file != '/' || !realpath(routine->file, path))
        return mt_fail(MT_ERR_NOT_FOUND, "it was not found");
    if (!has_source_suffix(path))
        return mt_fail(MT_ERR_INVALID, "it is not a source file");
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return mt_fail(MT_ERR_SYSTEM, "it cannot be opened (%m)");
    mt_status status = read_open(job, path, descriptor, text);
    close(descriptor);
    if (status == MT_OK && lacks_routine(*text, routine))
        status = mt_fail(MT_ERR_CONFLICT, "it does not hold this function");
    if (status != MT_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}
