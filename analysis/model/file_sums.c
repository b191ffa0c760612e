#include "model/file_sums.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/pool.h"
#include "model/index.h"

typedef struct {
    mt_file_sums *sums;
    mt_index *index; /* of their patterns */
    mt_text_pool **texts;
} gatherer;

static size_t number_length(const char *text)
{
    size_t length = strspn(text, "0123456789");
    if (length > 0 && text[length] == '.' && isdigit((unsigned char)text[length + 1]))
        length += 1 + strspn(text + length + 1, "0123456789");
    return length;
}

/* With "*" for each number and, if `is_folder`, for the last component. */
static void make_pattern(const char *path, bool is_folder, char pattern[PATH_MAX])
{
    const char *slash = is_folder ? strrchr(path, '/') : NULL;
    size_t used = 0;
    while (*path && used < PATH_MAX - 3 && (!slash || path <= slash)) {
        size_t digits = number_length(path);
        pattern[used++] = (char)(digits ? '*' : *path);
        path += MAX(digits, 1);
    }
    snprintf(pattern + used, PATH_MAX - used, "%s", slash ? "*" : "");
}

/* The numbers that all its files share stay in a sum's path. */
static mt_status widen(gatherer *self, const char **path, const char *other, const char *pattern)
{
    size_t same = 0;
    if (strcmp(*path, other) == 0)
        return MT_OK;
    for (size_t at = 0; (*path)[at] == other[at]; at++)
        if (other[at] == '/') {
            same = at + 1;
            pattern = strchr(pattern, '/') ? strchr(pattern, '/') + 1 : "";
        }
    if (strcmp(*path + same, pattern) != 0)
        *path = mt_pool_print(self->texts, "%.*s%s", (int)same, other, pattern);
    return *path ? MT_OK : mt_fail_memory();
}

static mt_status add(gatherer *self, const mt_job_file *file, bool by_folder)
{
    size_t row;
    char pattern[PATH_MAX];
    make_pattern(file->row.path, by_folder, pattern);
    MT_TRY(mt_index_find_text(&self->index, &row, pattern));
    if (row == self->sums->list.count)
        return MT_APPEND(&self->sums->list, file->rank, file->row);
    mt_job_file *sum = &self->sums->list.rows[row];
    mt_file_add(&sum->row, &file->row);
    sum->rank = sum->rank == file->rank ? file->rank : MT_ABSENT;
    return widen(self, &sum->row.path, file->row.path, pattern);
}

static int by_falling_time(const void *first, const void *second)
{
    const mt_file_row *a = &((const mt_job_file *)first)->row;
    const mt_file_row *b = &((const mt_job_file *)second)->row;
    return a->duration_ns != b->duration_ns ? MT_ORDER(b->duration_ns, a->duration_ns)
                                            : strcmp(a->path, b->path);
}

static mt_status add_up(const mt_job *job, double least_ns, gatherer *named, gatherer *shown)
{
    MT_EACH (file, &job->files)
        MT_TRY(add(named, file, false));
    MT_EACH (file, &named->sums->list)
        MT_TRY(add(shown, file, (double)file->row.duration_ns <= least_ns));
    MT_SORT(&shown->sums->list, by_falling_time);
    return MT_OK;
}

mt_status mt_file_sums_make(const mt_job *job, double least_ns, mt_file_sums *sums)
{
    mt_file_sums by_name = {0};
    *sums = by_name;
    gatherer named = {.sums = &by_name, .texts = &sums->texts};
    gatherer shown = {.sums = sums, .texts = &sums->texts};
    mt_status status = add_up(job, least_ns, &named, &shown);
    free(by_name.list.rows);
    mt_index_free(&named.index);
    mt_index_free(&shown.index);
    return status;
}

void mt_file_sums_free(mt_file_sums *sums)
{
    free(sums->list.rows);
    mt_pool_free(&sums->texts);
}
