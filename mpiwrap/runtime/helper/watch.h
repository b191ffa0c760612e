/* The helper's care for one rank: when it ends, saves what only memory held, and how it ended.
 * The functions return 0 or an errno. */
#ifndef MT_RUNTIME_HELPER_WATCH_H
#define MT_RUNTIME_HELPER_WATCH_H

#include "runtime/helper/protocol.h"

typedef struct mt_watch mt_watch;

/* Takes the descriptors out of the request. */
int mt_watch_begin(mt_message *request, mt_watch **begun);
/* Frees the watch. */
void mt_watch_until_end(mt_watch *watch);

int mt_watch_mirror(int rank, uint64_t offset, uint64_t bytes, int *file);
int mt_watch_spool(int rank, int *file);
int mt_watch_write(int rank, uint64_t offset, const void *data, uint64_t bytes);

#endif
