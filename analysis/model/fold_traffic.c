#include "model/fold_traffic.h"

#include <inttypes.h>

#include "base/rows.h"

static mt_status add_peer(mt_job *job, int32_t rank, const mt_peer_row *peer)
{
    mt_add(&job->info.messages, peer->messages_sent);
    mt_add(&job->info.message_bytes, peer->bytes_sent);
    if (peer->peer < 0)
        return MT_OK;
    if (peer->messages_sent > 0 || peer->rma_messages_sent > 0)
        MT_TRY(MT_APPEND(&job->matrix, rank, peer->peer, MAX(peer->messages_sent, 0),
                         MAX(peer->bytes_sent, 0), MAX(peer->rma_messages_sent, MT_ABSENT),
                         MAX(peer->rma_bytes_sent, MT_ABSENT)));
    if (peer->rma_messages_received > 0)
        MT_TRY(MT_APPEND(&job->matrix, peer->peer, rank, 0, 0, peer->rma_messages_received,
                         MAX(peer->rma_bytes_received, MT_ABSENT)));
    return MT_OK;
}

mt_status mt_fold_traffic(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    MT_EACH (peer, &profile->peers)
        MT_TRY(add_peer(job, profile->info.rank, peer));
    MT_EACH (size, &profile->sizes) {
        size_t row;
        MT_TRY(mt_index_find(&fold->sizes, &row, "%" PRId64, size->min_bytes));
        if (row == job->sizes.count)
            MT_TRY(MT_APPEND(&job->sizes, .min_bytes = size->min_bytes));
        mt_add(&job->sizes.rows[row].messages, size->messages);
        mt_add(&job->sizes.rows[row].bytes, size->bytes);
    }
    return MT_OK;
}

static int by_pair(const void *first, const void *second)
{
    const mt_job_pair *a = first, *b = second;
    return a->sender != b->sender ? MT_ORDER(a->sender, b->sender)
                                  : MT_ORDER(a->receiver, b->receiver);
}

/* A pair has a row from its sender, and one from its receiver if that got data from it. Without
 * gets, the rows are in order as they come. */
static void join_pairs(mt_job *job)
{
    MT_EACH (pair, &job->matrix)
        if (pair > job->matrix.rows && by_pair(pair - 1, pair) > 0) {
            MT_SORT(&job->matrix, by_pair);
            break;
        }
    size_t kept = 0;
    MT_EACH (pair, &job->matrix) {
        if (kept == 0 || by_pair(&job->matrix.rows[kept - 1], pair) != 0) {
            job->matrix.rows[kept++] = *pair;
            continue;
        }
        mt_job_pair *sum = &job->matrix.rows[kept - 1];
        mt_add(&sum->messages, pair->messages);
        mt_add(&sum->bytes, pair->bytes);
        mt_add(&sum->rma_messages, pair->rma_messages);
        mt_add(&sum->rma_bytes, pair->rma_bytes);
    }
    job->matrix.count = kept;
}

static void count_bytes_between_nodes(mt_job *job)
{
    MT_EACH (pair, &job->matrix) {
        const mt_job_rank *sender = mt_job_find_rank(job, pair->sender);
        const mt_job_rank *receiver = mt_job_find_rank(job, pair->receiver);
        if (sender && receiver && receiver->node != sender->node) {
            mt_add(&job->nodes.rows[sender->node].mpi_sent, pair->bytes);
            mt_add(&job->nodes.rows[receiver->node].mpi_received, pair->bytes);
        }
    }
}

static int by_size(const void *a, const void *b)
{
    return MT_ORDER(((const mt_size_row *)a)->min_bytes, ((const mt_size_row *)b)->min_bytes);
}

void mt_fold_finish_traffic(mt_job *job)
{
    MT_SORT(&job->sizes, by_size);
    join_pairs(job);
    count_bytes_between_nodes(job);
}
