/* The helper's side of the socket: a thread for each request, so that no rank waits for another. */
#ifndef MT_RUNTIME_HELPER_SERVER_H
#define MT_RUNTIME_HELPER_SERVER_H

#include "base/error.h"

/* Serves until no rank is left to watch. `node_shm` is a descriptor, or minus an errno. */
mt_status mt_helper_serve(const char *socket_name, int node_shm);

#endif
