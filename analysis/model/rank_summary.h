/* What the merge needs of one rank, as bytes that can go from the thread or process that read its
 * files to the one that adds them up. */
#ifndef MT_MODEL_RANK_SUMMARY_H
#define MT_MODEL_RANK_SUMMARY_H

#include "model/rates.h"

typedef struct {
    mt_status status;    /* unless MT_OK, there is no profile */
    const char *trouble; /* what failed, or what is missing of a profile that is there; else "" */
    mt_run_file file;    /* as packing left it */
    uint64_t stamp;
    bool provisional; /* another attempt might give more, though no file changes */
    mt_profile profile;
    mt_readings readings;
} mt_rank_summary;

/* Packs the rank's spool if it has one, and reads its trace. Fails only for lack of memory. */
mt_status mt_rank_summary_make(const mt_run *run, const mt_run_file *file, mt_bytes *bytes);

/* The summary's texts stay in the bytes. Free it after a failure too. */
mt_status mt_rank_summary_decode(mt_bytes bytes, mt_rank_summary *summary);
void mt_rank_summary_free(mt_rank_summary *summary);

#endif
