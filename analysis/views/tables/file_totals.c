/* Files whose names differ in their numbers alone are one row, and so are a folder's lesser ones.
 */
#include <ctype.h>
#include <stdio.h>

#include "model/index.h"
#include "views/view.h"

/* The terminal lists files only where they take this share of the wall time. */
#define LEAST_SHARE 0.01

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("path", TEXT, "the file, or a pattern for several"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in all calls on them, summed over ranks"),
    MT_VIEW_COLUMN("bytes_read", BYTES, "from them"),
    MT_VIEW_COLUMN("bytes_written", BYTES, "to them"),
    MT_VIEW_COLUMN("opens", COUNT, "how often they were opened"),
    MT_VIEW_COLUMN("syncs", COUNT, "calls that flushed them to storage"),
    MT_VIEW_COLUMN("only_rank", RANK, "the rank that used them, if just one did"),
    {0},
};

static const mt_field fields[] = {
    MT_FIELD("File", "path"),
    MT_FIELD("all ranks", "seconds"),
    MT_FIELD("read", "bytes_read", .style = MT_STYLE_IF_ANY),
    MT_FIELD("written", "bytes_written", .style = MT_STYLE_IF_ANY),
    MT_FIELD("opens", "opens", .style = MT_STYLE_IF_ANY),
    MT_FIELD("syncs", "syncs", .style = MT_STYLE_IF_ANY),
    MT_FIELD("only on", "only_rank"),
    {0},
};

/* The rank is MT_ABSENT for several. */
typedef struct {
    MT_ARRAY(mt_job_file) list;
    mt_index *index;
    mt_text_pool *texts;
} file_sums;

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
static mt_status widen(file_sums *sums, const char **path, const char *other, const char *pattern)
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
        *path = mt_pool_print(&sums->texts, "%.*s%s", (int)same, other, pattern);
    return *path ? MT_OK : mt_fail_memory();
}

static mt_status add(file_sums *sums, const mt_job_file *file, bool by_folder, size_t *row)
{
    char pattern[PATH_MAX];
    make_pattern(file->row.path, by_folder, pattern);
    MT_TRY(mt_index_find_text(&sums->index, row, pattern));
    if (*row == sums->list.count)
        return MT_APPEND(&sums->list, file->rank, file->row);
    mt_job_file *sum = &sums->list.rows[*row];
    mt_file_add(&sum->row, &file->row);
    sum->rank = sum->rank == file->rank ? file->rank : MT_ABSENT;
    return widen(sums, &sum->row.path, file->row.path, pattern);
}

static int by_falling_time(const void *first, const void *second)
{
    const mt_file_row *a = &((const mt_job_file *)first)->row;
    const mt_file_row *b = &((const mt_job_file *)second)->row;
    return a->duration_ns != b->duration_ns ? MT_ORDER(b->duration_ns, a->duration_ns)
                                            : strcmp(a->path, b->path);
}

static mt_status add_up(const mt_job *job, double least_ns, file_sums *named, file_sums *shown)
{
    size_t row;
    MT_EACH (file, &job->files)
        MT_TRY(add(named, file, false, &row));
    MT_EACH (file, &named->list)
        MT_TRY(add(shown, file, (double)file->row.duration_ns <= least_ns, &row));
    MT_SORT(&shown->list, by_falling_time);
    return MT_OK;
}

static void free_sums(file_sums *sums)
{
    free(sums->list.rows);
    mt_index_free(&sums->index);
    mt_pool_free(&sums->texts);
}

static mt_status fill_up_to(const mt_report *report, size_t most, mt_rows *rows)
{
    double least_ns = LEAST_SHARE * (double)report->job->info.wall_ns;
    file_sums named = {0}, shown = {0};
    mt_status status = add_up(report->job, least_ns, &named, &shown);
    for (size_t i = 0; i < MIN(shown.list.count, most) && status == MT_OK; i++) {
        const mt_job_file *file = &shown.list.rows[i];
        if ((double)file->row.duration_ns > least_ns || most > MT_REPORT_TOP)
            status =
                MT_ROW(rows, mt_cell_text(file->row.path), mt_cell_ns(file->row.duration_ns),
                       mt_cell_count(file->row.bytes_read), mt_cell_count(file->row.bytes_written),
                       mt_cell_count(file->row.opens), mt_cell_count(file->row.syncs),
                       mt_cell_count(report->job->ranks.count > 1 ? file->rank : MT_ABSENT));
    }
    free_sums(&named);
    free_sums(&shown);
    return status;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report, SIZE_MAX, rows);
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report, report->top, rows);
}

const mt_view mt_file_totals_view = {
    .description = "bytes and time by file, summed over ranks and over files of one kind",
    .columns = columns,
    .fill = fill,
    .html = {.title = "Files in all", .fields = fields, .order = "seconds"},
    .terminal = {fields, fill_terminal},
};
