/* From a node's spool (DIR/node-HOST.spool) to its trace (DIR/node-HOST.h5). */
#ifndef MT_MODEL_NODE_PACK_H
#define MT_MODEL_NODE_PACK_H

#include "model/run.h"

typedef enum {
    MT_PACK_IF_SEALED, /* for a rank that exits: unless another is not done, or is packing */
    MT_PACK_IF_ENDED,
} mt_pack_condition;

/* MT_ERR_RUNNING if the condition does not hold, and MT_ERR_NOT_FOUND if the spool is gone. The
 * spool is removed if every rank has sealed its part, and none is damaged. */
mt_status mt_node_pack(const char *spool_path, mt_pack_condition condition);

/* Packs each node of the run that has ended, where the directory can be written. The merge deals
 * with what is left. */
void mt_node_pack_all(const char *directory);

#endif
