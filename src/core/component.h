/* The former place of these headers. */
#ifndef MT_CORE_COMPONENT_H
#define MT_CORE_COMPONENT_H

#include "components/registry.h"

#endif
