/* Formatting and parsing a file's contents runs on the CPU, but is I/O to its user. */
#ifndef MT_FINDINGS_LOSSES_FILE_CODE_H
#define MT_FINDINGS_LOSSES_FILE_CODE_H

#include "findings/losses/ledger.h"

/* Sets ledger->frame_does_io. */
mt_status mt_mark_file_code(mt_ledger *ledger);

#endif
