/* When the files were used, for the timeline. For one thread at a time. */
#ifndef MT_RUNTIME_PROBES_FILE_USES_H
#define MT_RUNTIME_PROBES_FILE_USES_H

#include "trace/spool/record.h"

/* Gives each file that has been used since the last time, with the end of its latest call. */
void mt_file_uses_collect(void (*take)(const mt_file_use_body *use, uint64_t end));

#endif
