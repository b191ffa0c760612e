/* The sampler's share of the process's descriptors. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_DESCRIPTORS_H
#define MT_RUNTIME_STACKS_DESCRIPTORS_H

#include "base/descriptor.h"

/* Whether one more may be kept open. */
bool mt_descriptors_can_spare(void);

/* As mt_descriptor_keep and its kin, and mt_descriptor_close, which takes no descriptor too. */
bool mt_descriptors_keep(mt_descriptor *descriptor, int opened, bool is_perf_event);
void mt_descriptors_close(mt_descriptor *descriptor);

#endif
