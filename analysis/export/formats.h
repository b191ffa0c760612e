/* The writers of the export formats. Each removes what it wrote if it fails. */
#ifndef MT_EXPORT_FORMATS_H
#define MT_EXPORT_FORMATS_H

#include "export/selection.h"

/* `path` is a directory, which gets traces.otf2, or the name of such an anchor file. */
mt_status mt_export_otf2(const mt_job *job, const mt_selection *selection, const char *path);
mt_status mt_export_perfetto(const mt_job *job, const mt_selection *selection, const char *path);

enum { MT_EXPORT_TEXT_SIZE = 1024 };

/* Prints a name into `text`, cut to fit and as UTF-8 without control characters. */
char *mt_export_text(char text[MT_EXPORT_TEXT_SIZE], const char *format, ...) MT_PRINTF(2);

/* The first chosen rank on a node, or NULL. */
const mt_job_rank *mt_export_first_on_node(const mt_job *job, const mt_selection *selection,
                                           int32_t node);

#endif
