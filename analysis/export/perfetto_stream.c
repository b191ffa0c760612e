#include "export/perfetto_stream.h"

#include "export/names.h"

enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };

mt_status mt_perfetto_put(mt_perfetto_stream *stream, Pf__Packet *packet)
{
    uint8_t bytes[4 * MT_EXPORT_TEXT_SIZE];
    Pf__Trace trace = PF__TRACE__INIT;
    packet->trusted_packet_sequence_id = 1;
    packet->sequence_flags = stream->started ? NEEDS_STATE : STATE_CLEARED;
    stream->started = true;
    trace.n_packet = 1;
    trace.packet = &packet;
    if (fwrite_unlocked(bytes, pf__trace__pack(&trace, bytes), 1, stream->output.stream) != 1)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: %m", stream->output.path);
    return MT_OK;
}

mt_status mt_perfetto_put_interned(mt_perfetto_stream *stream, Pf__Interned *interned)
{
    Pf__Packet packet = PF__PACKET__INIT;
    packet.interned_data = interned;
    return mt_perfetto_put(stream, &packet);
}
