/* An HTTP server on loopback for one user. Other users of the machine can connect, and so can any
 * page in a browser there, so a request counts only if it has the secret and names this host. */
#ifndef MT_CLI_VIEW_SERVER_H
#define MT_CLI_VIEW_SERVER_H

#include <event2/http.h>
#include <stdio.h>

#include "base/error.h"

/* For "/SECRET/NAME?QUERY". A list of them ends with one that has no name. */
typedef struct {
    const char *name, *content_type;
    mt_status (*answer)(void *context, const struct evkeyvalq *query, FILE *out);
} mt_route;

/* Prints the link on standard output, and serves until SIGINT, SIGTERM or SIGHUP. */
mt_status mt_serve(uint16_t port, const mt_route *routes, void *context);

#endif
