/* The last things that a rank does: packing its spool, and telling the user where the trace is. */
#ifndef MT_RUNTIME_EXIT_PACK_H
#define MT_RUNTIME_EXIT_PACK_H

#include <stdbool.h>

/* At the start, before the application can change it: keeps the environment for the packer,
 * and finds the program that the process may end as. */
void mt_exit_keep_environment(void);

/* At the end of MPI_Finalize: does all that would otherwise draw out the process's end. */
void mt_exit_prepare(const char *spool_path, bool is_of_node);

/* Last in exit: packs, if that was prepared, and then announces. No code of the application runs
 * meanwhile. If it has other threads, the process is replaced by one that ends with `status`. */
void mt_exit_pack(int status);

void mt_exit_announce(void);

/* These wait, within a bound, until the node's helper closes the connection; -1 is none. The second
 * is for the last moment of exit, and may replace the process as mt_exit_pack does. */
void mt_exit_await(int connection);
void mt_exit_after_log(int status, int connection);

#endif
