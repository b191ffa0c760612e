/* Where the report goes: DIRECTORY/papi_hl_output/rank_N.json, never over another report. */
#ifndef MT_PAPI_HL_OUTPUT_H
#define MT_PAPI_HL_OUTPUT_H

#include "papi/hl/thread.h"

/* Says what goes wrong. The caller holds the lock of every thread. */
void mt_hl_output_write(const mt_hl_thread *threads);

#endif
