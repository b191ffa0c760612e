#include "cli/view/server.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/keyvalq_struct.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/array.h"

enum { SECRET_BYTES = 16, SECRET_LENGTH = 2 * SECRET_BYTES };
enum { MAX_HEADER_BYTES = 64 << 10, IDLE_SECONDS = 30, HTTP_FORBIDDEN = 403 };

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct {
    const mt_route *routes;
    void *context;
    char secret[SECRET_LENGTH + 1];
    struct event_base *events;
    struct evhttp *http;
    struct event *stops[MT_COUNT(stop_signals)];
} server;

/* A foreign name that resolves to this machine gets nothing. The port may differ, after ssh -L. */
static bool names_this_host(struct evhttp_request *request)
{
    const char *host = evhttp_request_get_host(request);
    return host && (strcmp(host, "127.0.0.1") == 0 || strcasecmp(host, "localhost") == 0 ||
                    strcmp(host, "[::1]") == 0);
}

/* What follows "/SECRET/", or NULL. The time taken does not tell how much of it was right. */
static const char *past_secret(const server *self, const char *path)
{
    if (!path || strlen(path) < SECRET_LENGTH + 2)
        return NULL;
    unsigned wrong = (path[0] ^ '/') | (path[SECRET_LENGTH + 1] ^ '/');
    for (size_t i = 0; i < SECRET_LENGTH; i++)
        wrong |= path[1 + i] ^ self->secret[i];
    return wrong ? NULL : path + SECRET_LENGTH + 2;
}

static void reply(struct evhttp_request *request, int code, const char *content_type,
                  const char *body, size_t bytes)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", content_type);
    evhttp_add_header(headers, "Cache-Control", "no-store");
    evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "X-Frame-Options", "DENY");
    evbuffer_add(evhttp_request_get_output_buffer(request), body, bytes);
    evhttp_send_reply(request, code, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int code, const char *text)
{
    reply(request, code, "text/plain; charset=utf-8", text, strlen(text));
}

static mt_status follow(const server *self, const mt_route *route, struct evhttp_request *request)
{
    const char *text = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request));
    struct evkeyvalq query;
    if (evhttp_parse_query_str(text ? text : "", &query) != 0)
        return mt_fail(MT_ERR_INVALID, "the query is malformed");
    char *body = NULL;
    size_t bytes;
    FILE *out = open_memstream(&body, &bytes);
    mt_status status = out ? route->answer(self->context, &query, out) : mt_fail_memory();
    if (out && fclose(out) != 0)
        status = mt_fail_memory();
    if (status == MT_OK)
        reply(request, HTTP_OK, route->content_type, body, bytes);
    free(body);
    evhttp_clear_headers(&query);
    return status;
}

static void handle(struct evhttp_request *request, void *context)
{
    const server *self = context;
    const char *name =
        past_secret(self, evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)));
    if (!name || !names_this_host(request)) {
        refuse(request, HTTP_FORBIDDEN, "Open the link that mpitally view printed.\n");
        return;
    }
    const mt_route *route = self->routes;
    while (route->name && strcmp(route->name, name) != 0)
        route++;
    if (!route->name) {
        refuse(request, HTTP_NOTFOUND, "There is no such page.\n");
        return;
    }
    mt_status status = follow(self, route, request);
    if (status != MT_OK)
        refuse(request, status == MT_ERR_INVALID ? HTTP_BADREQUEST : HTTP_INTERNAL,
               mt_error_text());
}

static mt_status make_secret(server *self)
{
    unsigned char bytes[SECRET_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return mt_fail(MT_ERR_SYSTEM, "cannot get a random number: %m");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(self->secret + 2 * i, 3, "%02x", bytes[i]);
    return MT_OK;
}

static void stop(evutil_socket_t signal, short what, void *events)
{
    (void)signal, (void)what;
    event_base_loopbreak(events);
}

/* Failures are told by their status. */
static void ignore_log(int severity, const char *text)
{
    (void)severity, (void)text;
}

static mt_status set_up(server *self)
{
    event_set_log_callback(ignore_log);
    if (!(self->events = event_base_new()) || !(self->http = evhttp_new(self->events)))
        return mt_fail(MT_ERR_SYSTEM, "cannot start a server: %m");
    for (size_t i = 0; i < MT_COUNT(stop_signals); i++)
        if (!(self->stops[i] = evsignal_new(self->events, stop_signals[i], stop, self->events)) ||
            event_add(self->stops[i], NULL) != 0)
            return mt_fail(MT_ERR_SYSTEM, "cannot start a server: %m");
    evhttp_set_allowed_methods(self->http, EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(self->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(self->http, 0);
    evhttp_set_timeout(self->http, IDLE_SECONDS);
    evhttp_set_gencb(self->http, handle, self);
    return make_secret(self);
}

static mt_status listen_and_serve(server *self, uint16_t port)
{
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;
    char host[256] = "";
    struct evhttp_bound_socket *bound =
        evhttp_bind_socket_with_handle(self->http, "127.0.0.1", port);
    if (!bound ||
        getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address, &size) != 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot listen on port %d: %m; choose another --port", port);
    port = ntohs(address.sin_port);
    if (printf("http://127.0.0.1:%d/%s/\n", port, self->secret) < 0 || fflush(stdout) != 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m");
    gethostname(host, sizeof host - 1);
    mt_say("open that link, which is for you alone; from another machine, first run "
           "ssh -L %d:127.0.0.1:%d %s. Ctrl-C ends this.",
           port, port, host);
    /* A browser may go away in the middle of an answer. */
    signal(SIGPIPE, SIG_IGN);
    return event_base_dispatch(self->events) == 0
               ? MT_OK
               : mt_fail(MT_ERR_SYSTEM, "the server has failed: %m");
}

mt_status mt_serve(uint16_t port, const mt_route *routes, void *context)
{
    server self = {routes, .context = context};
    mt_status status = set_up(&self);
    if (status == MT_OK)
        status = listen_and_serve(&self, port);
    for (size_t i = 0; i < MT_COUNT(stop_signals) && self.stops[i]; i++)
        event_free(self.stops[i]);
    if (self.http)
        evhttp_free(self.http);
    if (self.events)
        event_base_free(self.events);
    return status;
}
