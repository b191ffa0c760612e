/* Has NVTX and Kokkos load mpiwrap/annotations as their tool. They find a tool by a variable, but
 * setting that would reach every child process and clash with a tool that is named in another way.
 * So their own calls of getenv get the answer. */
#ifndef MT_LOADER_ANNOTATIONS_H
#define MT_LOADER_ANNOTATIONS_H

#include "loader/module.h"

/* What the module's slot for getenv should hold. */
void *mt_annotations_choose_getenv(const mt_import *import, const mt_module *user);

#endif
