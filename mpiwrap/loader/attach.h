/* Loads the adapter when the application starts MPI, and hands it the calls from then on. */
#ifndef MT_LOADER_ATTACH_H
#define MT_LOADER_ATTACH_H

#include "loader/routes.h"

/* For the routes to MPI's functions. */
mt_resolver mt_attach_resolve;

#endif
