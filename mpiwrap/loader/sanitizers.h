/* The sanitizers that a recorded program may have been built with. */
#ifndef MT_LOADER_SANITIZERS_H
#define MT_LOADER_SANITIZERS_H

#include "loader/libraries.h"

/* The name of one that the recorder would upset, or NULL. */
const char *mt_sanitizer_in_the_way(mt_libraries all);

#endif
