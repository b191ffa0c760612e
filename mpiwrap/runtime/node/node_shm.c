#include "runtime/node/node_shm.h"

#include "runtime/futex.h"
#include "runtime/helper/client.h"

mt_status mt_node_shm_join(mt_node_shm **shm, bool *is_founder)
{
    void *memory;
    MT_TRY(mt_helper_node_shm(sizeof **shm, &memory, is_founder));
    *shm = memory;
    /* The first rank may itself be waiting for the helper. */
    if (*is_founder || mt_futex_wait_for_change(&(*shm)->is_open, false, 2 * MT_HELPER_PATIENCE_MS))
        return MT_OK;
    *shm = NULL;
    return mt_fail(MT_ERR_SYSTEM, "the node's first rank did not finish setting them up");
}

void mt_node_shm_open(mt_node_shm *shm)
{
    mt_futex_post(&shm->is_open, true);
}
