/* A Perfetto trace is a list of packets, so it is written as many traces of one packet each.
 * Perfetto sorts them by time when it loads them. */
#ifndef MT_EXPORT_PERFETTO_STREAM_H
#define MT_EXPORT_PERFETTO_STREAM_H

#include "export/perfetto.pb-c.h"
#include "model/output.h"

typedef struct {
    mt_output output;
    bool started;
} mt_perfetto_stream;

/* A packet holds three names of names.h at most, or one stack. */
mt_status mt_perfetto_put(mt_perfetto_stream *stream, Pf__Packet *packet);
mt_status mt_perfetto_put_interned(mt_perfetto_stream *stream, Pf__Interned *interned);

#endif
