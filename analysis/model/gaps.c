#include "model/gaps.h"

#include <inttypes.h>
#include <string.h>

#include "base/rows.h"

enum { MAX_FILES_NAMED = 10, MAX_SHARED_NOTES = 100 };

typedef struct mt_shared_note {
    const char *text;
    mt_note_kind kind;
    mt_rank_list ranks;
} shared_note;

mt_status mt_gaps_add_file(mt_gaps *gaps, const char *text)
{
    if (++gaps->files > MAX_FILES_NAMED)
        return MT_OK;
    return mt_job_note_add(gaps->job, MT_NOTE_GAP, "%s", text);
}

static mt_status share(mt_gaps *gaps, int32_t rank, mt_note_kind kind, const char *text)
{
    size_t row;
    MT_TRY(mt_index_find_text(&gaps->index, &row, text));
    if (row >= MAX_SHARED_NOTES) {
        mt_rank_list_add(&gaps->unlisted, rank);
        return MT_OK;
    }
    if (row == gaps->notes.count) {
        MT_TRY(mt_job_keep(gaps->job, text, &text));
        MT_TRY(MT_APPEND(&gaps->notes, .text = text, .kind = kind));
    }
    mt_rank_list_add(&gaps->notes.rows[row].ranks, rank);
    return MT_OK;
}

/* A rank's notes are bare sentences, and the loader's on unseen calls all have these words. */
static mt_note_kind kind_of_note(const mt_rank_info *info, const char *text)
{
    return info->damaged || strstr(text, "were missed") ? MT_NOTE_GAP : MT_NOTE_REMARK;
}

static void add_cut(mt_gaps_cut *cut, const mt_job_rank *rank)
{
    if (rank->timeline_ns >= rank->wall_ns)
        return;
    if (cut->ranks.count == 0 || rank->timeline_ns < cut->earliest_ns)
        cut->earliest_ns = rank->timeline_ns;
    mt_rank_list_add(&cut->ranks, rank->rank);
}

mt_status mt_gaps_add_rank(mt_gaps *gaps, const mt_profile *profile)
{
    const mt_rank_info *info = &profile->info;
    if (info->damaged)
        mt_rank_list_add(&gaps->damaged, info->rank);
    if (profile->gaps.count > 0)
        add_cut(&gaps->thinned, mt_job_find_rank(gaps->job, info->rank));
    else if (!info->profile_mode && info->timeline_end_ns != -1)
        add_cut(info->damaged ? &gaps->cut_by_damage : &gaps->cut_by_size,
                mt_job_find_rank(gaps->job, info->rank));
    MT_EACH (note, &profile->notes)
        MT_TRY(share(gaps, info->rank, kind_of_note(info, note->text), note->text));
    if (info->profile_mode)
        MT_TRY(share(gaps, info->rank, MT_NOTE_TIMELINE_GAP,
                     "recorded with --mode profile or for a centre's log: totals are exact, but "
                     "there is no timeline, so no waits or critical path"));
    if (info->paused_ns > 0)
        MT_TRY(share(gaps, info->rank, MT_NOTE_REMARK,
                     "recording was paused for a time, which is in no total"));
    if (info->mpi_time_estimated)
        MT_TRY(share(gaps, info->rank, MT_NOTE_REMARK,
                     "time in MPI is an estimate, since several threads polled at once"));
    return MT_OK;
}

static mt_status note_ranks(mt_job *job, mt_note_kind kind, const mt_rank_list *ranks,
                            const char *text)
{
    if (ranks->count == 0)
        return MT_OK;
    if (ranks->count == job->info.ranks && ranks->count > 1)
        return mt_job_note_add(job, kind, "all ranks: %s", text);
    return mt_job_note_add(job, kind, "%s %s: %s", mt_rank_list_noun(ranks), ranks->text, text);
}

static mt_status note_missing(mt_job *job)
{
    mt_rank_list missing = {0};
    int32_t next = 0;
    MT_EACH (rank, &job->ranks) {
        if (rank->rank > next)
            mt_rank_list_add_range(&missing, next, rank->rank - 1);
        next = rank->rank + 1;
    }
    if (next < job->info.ranks)
        mt_rank_list_add_range(&missing, next, job->info.ranks - 1);
    if (missing.count == 0)
        return MT_OK;
    return mt_job_note_add(job, MT_NOTE_GAP, "%s %s %s missing: all figures cover %zu of %d ranks",
                           mt_rank_list_noun(&missing), missing.text,
                           missing.count == 1 ? "is" : "are", job->ranks.count, job->info.ranks);
}

static mt_status note_endings(mt_job *job)
{
    static const char *const texts[] = {
        [MT_ENDING_UNKNOWN] = "killed or silent; figures reach to the last sign of life",
        [MT_ENDING_RUNNING] = "still running; figures are those so far",
        [MT_ENDING_ABORTED] = "called MPI_Abort; figures reach to that call",
        [MT_ENDING_EXITED] = "exited without MPI_Finalize; figures reach to the exit",
    };
    for (int ending = 0; ending < (int)MT_COUNT(texts); ending++) {
        mt_rank_list ranks = {0};
        MT_EACH (rank, &job->ranks)
            if (rank->ending == ending && texts[ending])
                mt_rank_list_add(&ranks, rank->rank);
        MT_TRY(note_ranks(job, MT_NOTE_GAP, &ranks, texts[ending]));
        job->info.running |= ending == MT_ENDING_RUNNING && ranks.count > 0;
    }
    return MT_OK;
}

static mt_status note_cut(mt_job *job, const mt_gaps_cut *cut, const char *verb, const char *cause)
{
    if (cut->ranks.count == 0)
        return MT_OK;
    return mt_job_note_add(job, MT_NOTE_TIMELINE_GAP, "%s %s: the timeline %s %.3f s of %.3f s%s",
                           mt_rank_list_noun(&cut->ranks), cut->ranks.text, verb,
                           (double)cut->earliest_ns * 1e-9, (double)job->info.wall_ns * 1e-9,
                           cause);
}

mt_status mt_gaps_finish(mt_gaps *gaps)
{
    mt_job *job = gaps->job;
    if (gaps->files > MAX_FILES_NAMED)
        MT_TRY(mt_job_note_add(job, MT_NOTE_GAP, "%" PRId64 " more files could not be used",
                               gaps->files - MAX_FILES_NAMED));
    MT_TRY(note_missing(job));
    MT_TRY(note_endings(job));
    MT_TRY(note_ranks(job, MT_NOTE_GAP, &gaps->damaged,
                      "records were lost, so totals are lower bounds"));
    MT_EACH (note, &gaps->notes)
        MT_TRY(note_ranks(job, note->kind, &note->ranks, note->text));
    MT_TRY(note_ranks(job, MT_NOTE_REMARK, &gaps->unlisted, "more notes are in the rank traces"));
    MT_TRY(note_cut(job, &gaps->cut_by_size, "stops after",
                    " (--max-size, or no room); totals cover the whole run, waits only that part"));
    MT_TRY(note_cut(job, &gaps->cut_by_damage, "stops after",
                    ", and records were lost; waits cover only that part"));
    MT_TRY(note_cut(job, &gaps->thinned, "keeps",
                    " (--max-size): the start, evenly spread stretches and the end; totals cover "
                    "the whole run"));
    job->info.complete = true;
    MT_EACH (note, &job->notes)
        job->info.complete &= note->kind != MT_NOTE_GAP;
    return MT_OK;
}

void mt_gaps_free(mt_gaps *gaps)
{
    mt_index_free(&gaps->index);
    free(gaps->notes.rows);
}
