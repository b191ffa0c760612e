#include "loader/names.h"

#include <string.h>

/* Not tolower or strcasecmp: in a Turkish locale, I is not the capital of i. */
static char lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool mt_name_is_profiling(const char *name)
{
    return lower(*name) == 'p';
}

const char *mt_name_plain(const char *name)
{
    return name + mt_name_is_profiling(name);
}

bool mt_name_is_mpi(const char *name)
{
    name = mt_name_plain(name);
    return lower(name[0]) == 'm' && lower(name[1]) == 'p' && lower(name[2]) == 'i' &&
           name[3 + (lower(name[3]) == 'x')] == '_' && strlen(name) + 4 < MT_MPI_NAME_SIZE;
}

bool mt_name_is_c(const char *name)
{
    return *mt_name_plain(name) == 'M' && strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
}

const char *mt_name_profiling(const char *name, char buffer[MT_MPI_NAME_SIZE])
{
    strcpy(stpcpy(buffer, "P"), mt_name_plain(name));
    return buffer;
}

static bool cut_suffix(char *name, const char *suffix)
{
    size_t length = strlen(name), cut = strlen(suffix);
    bool has_it = length > cut && !strcmp(name + length - cut, suffix);
    if (has_it)
        name[length - cut] = '\0';
    return has_it;
}

/* Fortran adds, in this order: the base-pointer form, the mpi_f08 forms, large counts, underscores.
 */
const char *mt_name_stem(const char *name, char buffer[MT_MPI_NAME_SIZE])
{
    char *end = buffer;
    for (const char *letter = mt_name_plain(name); *letter; letter++)
        *end++ = lower(*letter);
    *end = '\0';
    if (mt_name_is_c(name))
        return buffer;
    (void)(cut_suffix(buffer, "__") || cut_suffix(buffer, "_"));
    bool is_large = cut_suffix(buffer, "_large") || cut_suffix(buffer, "_c");
    (void)(cut_suffix(buffer, "_f08ts") || cut_suffix(buffer, "_f08") ||
           cut_suffix(buffer, "_fts"));
    cut_suffix(buffer, "_cptr");
    return is_large ? strcat(buffer, "_c") : buffer;
}

bool mt_name_opens_mpi(const char *name)
{
    char stem[MT_MPI_NAME_SIZE];
    mt_name_stem(name, stem);
    return !strcmp(stem, "mpi_init") || !strcmp(stem, "mpi_init_thread") ||
           !strcmp(stem, "mpi_session_init");
}

bool mt_name_closes_mpi(const char *name)
{
    char stem[MT_MPI_NAME_SIZE];
    mt_name_stem(name, stem);
    return !strcmp(stem, "mpi_finalize") || !strcmp(stem, "mpi_session_finalize") ||
           !strcmp(stem, "mpi_abort");
}
