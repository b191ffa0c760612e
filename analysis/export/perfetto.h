/* A timeline for ui.perfetto.dev. */
#ifndef MT_EXPORT_PERFETTO_H
#define MT_EXPORT_PERFETTO_H

#include "export/selection.h"

/* `path` is as mt_output_open takes it. A failure removes the file. */
mt_status mt_export_perfetto(const mt_job *job, const mt_selection *selection, const char *path);

#endif
