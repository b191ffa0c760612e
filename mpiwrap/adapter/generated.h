/* All that the generated wrappers use. */
#ifndef MT_ADAPTER_GENERATED_H
#define MT_ADAPTER_GENERATED_H

#include "adapter/rules/collective.h"
#include "adapter/rules/io.h"
#include "adapter/rules/one_sided.h"
#include "adapter/rules/point_to_point.h"
#include "adapter/rules/topology.h"
#include "adapter/spawn.h"
#include "adapter/track/batch.h"
#include "adapter/track/resume.h"

#endif
