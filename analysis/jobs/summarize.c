#include "jobs/summarize.h"

#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jobs/median.h"
#include "jobs/summary.h"
#include "model/logged_job.h"
#include "trace/temporary.h"
#include "views/report.h"

enum { DEFLATE_LEVEL = 6 };

typedef struct {
    char *data;
    size_t bytes;
} buffer;

static mt_status close_buffer(FILE *out, mt_status status)
{
    bool failed = ferror(out);
    failed |= fclose(out) != 0;
    return failed && status == MT_OK ? mt_fail_memory() : status;
}

/* A node's median rank stands for it, so a rank with a job of its own does not. */
static void find_paces(const mt_job *job, double *room, mt_node_pace *paces)
{
    size_t nodes = job->nodes.count;
    double *medians = room, *sorted = room + nodes, *times = room + 2 * nodes;
    for (size_t node = 0; node < nodes; node++) {
        size_t count = 0;
        MT_EACH (rank, &job->ranks)
            if (rank->node == (int32_t)node)
                times[count++] = (double)rank->compute_ns;
        sorted[node] = medians[node] = count ? mt_median(times, count) : 0;
    }
    mt_median(sorted, nodes);
    for (size_t node = 0; nodes > 1 && job->info.wall_ns > 0 && node < nodes; node++) {
        double own = medians[node], others = mt_median_of_others(sorted, nodes, own);
        if (own > 0 && others > 0)
            paces[node] = (mt_node_pace){(float)(own / others),
                                         (float)((own - others) / (double)job->info.wall_ns)};
    }
}

static mt_summary describe(const mt_log *log, const mt_log_state *state, const mt_report *report)
{
    const mt_job_info *info = &report->job->info;
    const mt_findings *findings = &report->findings;
    bool has_losses = findings->core_ns > 0;
    double efficiency = info->parallel_efficiency;
    return (mt_summary){
        .numbers = {info->ranks, MAX(info->launch_epoch_ns, 0), info->wall_ns,
                    has_losses ? findings->core_ns : MT_ABSENT,
                    has_losses ? MIN(findings->lost_ns, findings->core_ns) : MT_ABSENT,
                    isfinite(efficiency) ? llround(fmin(efficiency, 1) * 1e9) : MT_ABSENT,
                    info->complete},
        .texts = {log->header.job_id, log->header.step, state->program, info->command,
                  findings->count ? findings->rows->kind : "",
                  findings->count ? findings->rows->headline : ""},
        .nodes = (uint32_t)report->job->nodes.count};
}

static mt_status write_with_nodes(FILE *out, const mt_job *job, mt_summary summary)
{
    buffer names = {0};
    FILE *list = open_memstream(&names.data, &names.bytes);
    if (!list)
        return mt_fail_memory();
    MT_EACH (node, &job->nodes)
        fprintf(list, "%s%c", node->name, '\0');
    double *room = calloc(2 * job->nodes.count + job->ranks.count, sizeof *room);
    mt_node_pace *paces = calloc(job->nodes.count, sizeof *paces);
    mt_status status = close_buffer(list, room && paces ? MT_OK : mt_fail_memory());
    if (status == MT_OK && room && paces) {
        find_paces(job, room, paces);
        summary.paces = (const char *)paces;
        summary.node_names = names.data;
        mt_summary_write(out, &summary);
    }
    free(room);
    free(paces);
    free(names.data);
    return status;
}

static mt_status summarize(const mt_log *log, const char *path, mt_job *job, FILE *out)
{
    mt_log_state state;
    mt_report report;
    MT_TRY(mt_logged_job_load(log, path, &state, job));
    mt_status status = mt_report_open(job, true, &report);
    if (status == MT_OK)
        status = write_with_nodes(out, job, describe(log, &state, &report));
    mt_report_close(&report);
    return status == MT_OK ? MT_OK : mt_fail(status, "cannot be read: %s", mt_error_text());
}

mt_status mt_summarize_log(const mt_log *log, const char *path, FILE *summary)
{
    mt_job job;
    mt_status status = summarize(log, path, &job, summary);
    mt_job_close(&job);
    return status;
}

static mt_status deflate_file(const char *path, buffer *deflated)
{
    struct stat about = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    void *data = file >= 0 && fstat(file, &about) == 0
                     ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                     : MAP_FAILED;
    if (file >= 0)
        close(file);
    if (data == MAP_FAILED)
        return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", path);
    FILE *out = open_memstream(&deflated->data, &deflated->bytes);
    mt_status status =
        out ? close_buffer(out, mt_log_deflate(out, 0, data, (size_t)about.st_size, DEFLATE_LEVEL))
            : mt_fail_memory();
    munmap(data, (size_t)about.st_size);
    return status;
}

static void put_segment(FILE *out, mt_log_segment_type type, buffer body)
{
    mt_log_segment head = {.type = type, .bytes = body.bytes};
    mt_log_segment_seal(&head, body.data);
    fwrite(&head, sizeof head, 1, out);
    fwrite(body.data, 1, body.bytes, out);
}

static mt_status replace(const mt_log *log, const mt_job *job, buffer summary, buffer tables,
                         const char *temporary)
{
    struct stat about;
    int file = fstat(log->file, &about) == 0
                   ? open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, about.st_mode & 0666)
                   : -1;
    FILE *out = file >= 0 ? fdopen(file, "w") : NULL;
    if (!out)
        return mt_fail(MT_ERR_SYSTEM, "cannot be replaced: %m");
    mt_log_header header = log->header;
    header.is_finished = true;
    mt_log_header_seal(&header);
    fwrite(&header, sizeof header, 1, out);
    put_segment(out, MT_LOG_SUMMARY, summary);
    put_segment(out, MT_LOG_JOB, tables);
    mt_status status = job->last_states ? mt_log_copy_snapshots(log, out) : MT_OK;
    if (close_buffer(out, status) == MT_OK && rename(temporary, job->log_path) == 0)
        return MT_OK;
    mt_error_set("cannot be replaced: %m");
    unlink(temporary);
    return MT_ERR_SYSTEM;
}

mt_status mt_finish_log(const mt_log *log, const char *path)
{
    mt_job job;
    buffer summary = {0}, tables = {0};
    FILE *out = open_memstream(&summary.data, &summary.bytes);
    if (!out)
        return mt_fail_memory();
    mt_status status = close_buffer(out, summarize(log, path, &job, out));
    if (status == MT_OK)
        status = deflate_file(job.path, &tables);
    const char *temporary = mt_temporary_name(path, &job.texts);
    if (status == MT_OK)
        status = temporary ? replace(log, &job, summary, tables, temporary) : mt_fail_memory();
    mt_job_close(&job);
    free(summary.data);
    free(tables.data);
    return status;
}
