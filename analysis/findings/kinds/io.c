/* Time in reading and writing files, with the formatting of their contents. */
#include <math.h>

#include "findings/stake.h"
#include "model/file_sums.h"

#define SMALL_CALL_BYTES 1024
#define FILES_A_SECOND 100
#define LESSER_FILE 0.25 /* of the time in all */

static mt_file_row add_up_files(const mt_job *job)
{
    mt_file_row all = {0};
    MT_EACH (file, &job->files)
        mt_file_add(&all, &file->row);
    return all;
}

/* The files' own time is that of the system calls. */
static double converting_share(const mt_stake *stake, const mt_file_row *all)
{
    double own_ns = stake->form_ns[MT_LOSS_OWN];
    return (all->reads > 0 || all->writes > 0) && own_ns > 0 ? 1 - (double)all->duration_ns / own_ns
                                                             : 0;
}

static const char *activity(const mt_file_row *all)
{
    if (all->bytes_written / 4 > all->bytes_read)
        return "writing files";
    return all->bytes_read / 4 > all->bytes_written ? "reading files" : "file I/O";
}

static const char *longest_io(mt_finding_context *context, const mt_file_row *all)
{
    mt_file_sums sums;
    context->short_of_memory |=
        mt_file_sums_make(context->job, LESSER_FILE * (double)all->duration_ns, &sums) != MT_OK;
    const char *text = "";
    if (sums.list.count > 0)
        text =
            mt_finding_print(context, "; the longest I/O is on %.300s", sums.list.rows->row.path);
    mt_file_sums_free(&sums);
    return text;
}

static const char *evidence(mt_finding_context *context, const mt_stake *stake,
                            const mt_file_row *all)
{
    const char *text = "";
    double formatting = converting_share(stake, all);
    if (context->job->files.count > 0)
        text = mt_finding_print(context, "The job writes %s and reads %s%s.",
                                mt_words_bytes((double)all->bytes_written).text,
                                mt_words_bytes((double)all->bytes_read).text,
                                formatting < 0.5 ? longest_io(context, all) : "");
    if (formatting >= 0.25)
        text = mt_finding_print(
            context, "%s%s%s of the time goes to converting the data, not to the file system.",
            text, *text ? " " : "", mt_words_percent(formatting).text);
    return text;
}

static const char *advice(const mt_finding_context *context, const mt_stake *stake,
                          const mt_file_row *all)
{
    double calls = (double)all->reads + (double)all->writes;
    double bytes = (double)all->bytes_read + (double)all->bytes_written;
    double seconds = stake->form_ns[MT_LOSS_OWN] / 1e9;
    if (converting_share(stake, all) > 0.5)
        return "Use a binary format without compression, or do it less often.";
    if ((double)all->syncs >= fmax(2, seconds))
        return "Sync less often (fsync), write less often, or write from a thread of its own.";
    bool are_small = calls > 1000 && bytes < SMALL_CALL_BYTES * calls;
    if (all->opens > 1000 && (double)all->opens > FILES_A_SECOND * seconds &&
        (!are_small || (double)all->opens > calls / 10))
        return "Open fewer files, or keep them open.";
    if (are_small)
        return "Read and write in larger pieces, and do not flush after each.";
    if (stake->form_ns[MT_LOSS_WAIT] > stake->form_ns[MT_LOSS_OWN] / 2 &&
        (size_t)stake->ranks.count < context->ledger.ranks.count)
        return "Do it less often, let all ranks take part (MPI-IO, parallel HDF5), or do it in the "
               "background.";
    if (calls == 0) /* as in a region: the time may be the file system's or not */
        return "Do it less often, move less data, or use a binary format.";
    return "Do it less often, move less data, or use a faster file system.";
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_IO, &stake))
        return;
    if (!mt_stake_replay(context, &stake, MT_WITHOUT_IO, 1))
        return;
    mt_file_row files = add_up_files(context->job);
    double ranks = (double)(stake.ranks.count ? stake.ranks.count : context->job->info.ranks);
    bool holds_up = stake.rank >= 0 && stake.form_ns[MT_LOSS_WAIT] > stake.ns / 4;
    mt_stake_add(
        context, &stake,
        mt_finding_print(
            context, "%s spend%s %s%s %s%s%s.", mt_stake_ranks(context, &stake), mt_stake_s(&stake),
            ranks > 1 ? "about " : "", mt_words_ns(stake.form_ns[MT_LOSS_OWN] / ranks).text,
            mt_finding_print(context, "%son %s", ranks > 1 ? "each " : "", activity(&files)),
            mt_stake_in(context, &stake, " in "), holds_up ? ", while others wait" : ""),
        evidence(context, &stake, &files), advice(context, &stake, &files));
}

const mt_finding_kind mt_io_finding = {.name = "io", .find = find};
