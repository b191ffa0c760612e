/* The last things that a rank does: packing its spool, and telling the user where the trace is. */
#ifndef MT_RUNTIME_EXIT_PACK_H
#define MT_RUNTIME_EXIT_PACK_H

#include <stddef.h>

/* DIR/rank-NNNNNN followed by `extension`. */
void mt_rank_path(int rank, const char *extension, char *path, size_t size);

/* Flushes the application's output, runs the packer and waits for it. */
void mt_exit_pack(int rank);

void mt_exit_announce(void);

#endif
