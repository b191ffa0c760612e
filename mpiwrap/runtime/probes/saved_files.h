/* Writes the files' counts to the spool, with what the kernel counted beyond them. The spool is
 * locked. */
#ifndef MT_RUNTIME_PROBES_SAVED_FILES_H
#define MT_RUNTIME_PROBES_SAVED_FILES_H

#include <stdbool.h>

void mt_saved_files_start(void);
void mt_saved_files_update(bool is_last);

#endif
