/* Where a run's time goes, in the names of its own code. */
#ifndef MT_FINDINGS_OUTLINE_H
#define MT_FINDINGS_OUTLINE_H

#include "findings/context.h"

/* A sentence, or "" without stacks. */
const char *mt_outline(mt_finding_context *context);

#endif
