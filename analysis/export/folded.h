/* Stacks as the lines that flame graph tools read: "main;solve;MPI_Wait 1200", in microseconds. */
#ifndef MT_EXPORT_FOLDED_H
#define MT_EXPORT_FOLDED_H

#include "export/selection.h"

mt_status mt_export_folded(const mt_job *job, const mt_selection *selection, const char *path);

#endif
