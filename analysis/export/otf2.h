/* A timeline for Vampir, ViTE and other readers of OTF2. */
#ifndef MT_EXPORT_OTF2_H
#define MT_EXPORT_OTF2_H

#include "export/selection.h"

/* `path` is a directory, which gets traces.otf2, or the name of such an anchor file. A failure
 * removes the archive. */
mt_status mt_export_otf2(const mt_job *job, const mt_selection *selection, const char *path);

#endif
