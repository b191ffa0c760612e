/* All that the generated wrappers use. */
#ifndef MT_C_GENERATED_H
#define MT_C_GENERATED_H

#include "c/rules/collective.h"
#include "c/rules/io.h"
#include "c/rules/one_sided.h"
#include "c/rules/point_to_point.h"
#include "c/rules/topology.h"
#include "c/track/request.h"
#include "launch/spawn.h"

#endif
