#include "export/perfetto.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "export/names.h"
#include "export/perfetto_stacks.h"
#include "export/walk.h"
#include "model/index.h"

enum { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };

/* Real ids repeat between nodes, so Perfetto gets these plus the rank, or plus a count. */
enum { FIRST_PID = 100000000, FIRST_OTHER_TID = 200000000 };

enum { ARG_POLLS = 1, ARG_INSIDE, ARG_UNFINISHED, ARG_PEER, ARG_TAG, ARG_BYTES, ARG_AMBIGUOUS };
static const char *const argument_names[] = {"polls", "ns_in_mpi", "unfinished", "peer",
                                             "tag",   "bytes",     "ambiguous"};

typedef struct {
    const mt_job *job;
    const mt_selection *selection;
    mt_perfetto_stream stream;
    mt_perfetto_stacks stacks;
    mt_index *names;
    uint64_t name_count, track_count, thread_count, flow_count;
    uint64_t send_name, receive_name;
    uint64_t track, parent;          /* of the thread in hand, and of its counters */
    int32_t rank, thread;            /* which that is */
    uint64_t gap_track;              /* of that rank, or 0 */
    MT_ARRAY(uint64_t) event_tracks; /* of the node in hand */
} writer;

static uint64_t process_track(int32_t rank)
{
    return (uint64_t)(rank + 1) << 32;
}

static uint64_t thread_track(int32_t rank, int32_t thread)
{
    return process_track(rank) + (uint32_t)thread + 1;
}

static mt_status put_name(writer *to, uint64_t id, const char *text, bool of_argument)
{
    Pf__Name name = PF__NAME__INIT, *names = &name;
    Pf__Interned interned = PF__INTERNED__INIT;
    name.iid = id;
    name.name = (char *)text;
    interned.event_names = interned.debug_annotation_names = &names;
    *(of_argument ? &interned.n_debug_annotation_names : &interned.n_event_names) = 1;
    return mt_perfetto_put_interned(&to->stream, &interned);
}

static mt_status intern(writer *to, const char *text, uint64_t *id)
{
    size_t row;
    MT_TRY(mt_index_find_text(&to->names, &row, text));
    *id = row + 1;
    return row < to->name_count ? MT_OK : put_name(to, ++to->name_count, text, false);
}

static mt_status put_place(writer *to, size_t site)
{
    char file[MT_EXPORT_TEXT_SIZE], caller[MT_EXPORT_TEXT_SIZE];
    const mt_place *found = &to->job->sites.rows[site].place;
    Pf__Place place = PF__PLACE__INIT, *places = &place;
    Pf__Interned interned = PF__INTERNED__INIT;
    place.iid = site + 1;
    place.file_name = mt_export_text(file, "%s", found->file);
    place.function_name = mt_export_text(caller, "%s", found->caller);
    place.line_number = found->line;
    interned.n_source_locations = 1;
    interned.source_locations = &places;
    return mt_perfetto_put_interned(&to->stream, &interned);
}

static mt_status put_track(writer *to, Pf__Track *track, uint64_t id)
{
    Pf__Packet packet = PF__PACKET__INIT;
    track->uuid = id;
    packet.track_descriptor = track;
    return mt_perfetto_put(&to->stream, &packet);
}

/* Arguments are pairs of a name and a value, and end at a name of 0. */
static mt_status put_event(writer *to, uint64_t time_ns, Pf__Event *event, const int64_t *pairs)
{
    Pf__Argument arguments[MT_COUNT(argument_names)], *list[MT_COUNT(argument_names)];
    Pf__Packet packet = PF__PACKET__INIT;
    Pf__Event whole = *event;
    for (size_t i = 0; pairs && pairs[2 * i]; i++) {
        arguments[i] = (Pf__Argument)PF__ARGUMENT__INIT;
        arguments[i].name_iid = pairs[2 * i];
        arguments[i].int_value = pairs[2 * i + 1];
        list[whole.n_debug_annotations++] = &arguments[i];
    }
    whole.debug_annotations = list;
    packet.has_timestamp = true;
    packet.timestamp = time_ns;
    packet.track_event = &whole;
    return mt_perfetto_put(&to->stream, &packet);
}

static Pf__Event new_event(uint32_t type, uint64_t track, uint64_t name)
{
    Pf__Event event = PF__EVENT__INIT;
    event.type = type;
    event.track_uuid = track;
    event.has_name_iid = name != 0;
    event.name_iid = name;
    return event;
}

static mt_status enter(void *context, uint64_t time_ns, const mt_slice *slice)
{
    writer *to = context;
    char text[MT_EXPORT_TEXT_SIZE];
    if (!*slice->memo)
        MT_TRY(intern(to, mt_export_text(text, "%s%s", slice->name, slice->polls ? " polling" : ""),
                      slice->memo));
    Pf__Event event = new_event(SLICE_BEGIN, to->track, *slice->memo);
    event.has_source_location_iid = slice->site != MT_ABSENT;
    event.source_location_iid = slice->site + 1;
    const int64_t polls[] = {ARG_POLLS, slice->polls, ARG_INSIDE, slice->inside_ns, 0};
    const int64_t unfinished[] = {ARG_UNFINISHED, 1, 0};
    return put_event(to, time_ns, &event,
                     slice->polls        ? polls
                     : slice->unfinished ? unfinished
                                         : NULL);
}

static mt_status leave(void *context, uint64_t time_ns, const mt_slice *slice)
{
    writer *to = context;
    Pf__Event event = new_event(SLICE_END, to->track, 0);
    (void)slice;
    return put_event(to, time_ns, &event, NULL);
}

static mt_status put_counter_track(writer *to, char *name, const char *unit, uint64_t *id)
{
    char text[MT_EXPORT_TEXT_SIZE];
    Pf__Counter counter = PF__COUNTER__INIT;
    Pf__Track track = PF__TRACK__INIT;
    counter.unit_name = *unit ? mt_export_text(text, "%s", unit) : NULL;
    track.name = name;
    track.counter = &counter;
    track.has_parent_uuid = true;
    track.parent_uuid = to->parent;
    *id = ++to->track_count;
    return put_track(to, &track, *id);
}

static mt_status put_value(writer *to, uint64_t time_ns, uint64_t track, int64_t value)
{
    Pf__Event event = new_event(COUNTER, track, 0);
    event.has_counter_value = true;
    event.counter_value = value;
    return put_event(to, time_ns, &event, NULL);
}

static mt_status sample(void *context, uint64_t time_ns, const mt_event_row *event, int64_t value,
                        uint64_t *memo)
{
    writer *to = context;
    char name[MT_EXPORT_TEXT_SIZE];
    if (!*memo)
        MT_TRY(put_counter_track(to, mt_export_text(name, "%s, thread %d", event->name, to->thread),
                                 event->unit, memo));
    return put_value(to, time_ns, *memo, value);
}

/* On a track of the rank's own, since a region may begin or end in a gap. */
static mt_status gap_edge(void *context, uint64_t time_ns, bool stops)
{
    writer *to = context;
    uint64_t name = 0;
    if (!to->gap_track) {
        Pf__Track track = PF__TRACK__INIT;
        track.name = (char *)"gaps";
        track.has_parent_uuid = true;
        track.parent_uuid = to->parent;
        MT_TRY(put_track(to, &track, to->gap_track = ++to->track_count));
    }
    if (stops)
        MT_TRY(intern(to, "left out of the timeline", &name));
    Pf__Event event = new_event(stops ? SLICE_BEGIN : SLICE_END, to->gap_track, name);
    return put_event(to, time_ns, &event, NULL);
}

static mt_status put_thread(void *context, int32_t row)
{
    writer *to = context;
    to->thread = row;
    char name[MT_EXPORT_TEXT_SIZE];
    Pf__Thread thread = PF__THREAD__INIT;
    Pf__Track track = PF__TRACK__INIT;
    thread.pid = FIRST_PID + to->rank;
    thread.tid = to->thread == 0 ? thread.pid : FIRST_OTHER_TID + (int32_t)to->thread_count++;
    thread.thread_name = mt_export_text(name, "thread %d", to->thread);
    track.thread = &thread;
    to->track = thread_track(to->rank, to->thread);
    return put_track(to, &track, to->track);
}

static mt_status put_rank(void *context, const mt_export_rank *source)
{
    writer *to = context;
    char name[MT_EXPORT_TEXT_SIZE];
    const mt_job_rank *rank = source->rank;
    Pf__Process process = PF__PROCESS__INIT;
    Pf__Track track = PF__TRACK__INIT;
    process.pid = FIRST_PID + rank->rank;
    process.process_name =
        mt_export_text(name, "rank %d on %s", rank->rank, to->job->nodes.rows[rank->node].name);
    track.process = &process;
    to->parent = process_track(rank->rank);
    MT_TRY(put_track(to, &track, to->parent));
    to->rank = rank->rank;
    to->gap_track = 0;
    int32_t first_other_tid = FIRST_OTHER_TID + (int32_t)to->thread_count;
    MT_TRY(mt_export_walk(source, NULL,
                          &(mt_sink){put_thread, .enter = enter, .leave = leave, .sample = sample,
                                     .gap_edge = gap_edge},
                          to));
    return mt_perfetto_put_stacks(&to->stacks, source, process.pid, first_other_tid);
}

static mt_status put_node_sample(void *context, const mt_sample_row *reading)
{
    writer *to = context;
    char name[MT_EXPORT_TEXT_SIZE];
    const mt_job_event *event = &to->job->events.rows[reading->event];
    uint64_t *track = mt_array_at(&to->event_tracks, reading->event);
    if (!track)
        return mt_fail_memory();
    if (!*track)
        MT_TRY(put_counter_track(to, mt_export_text(name, "%s", event->name), event->unit, track));
    return put_value(to, reading->time_ns + MT_EXPORT_SHIFT_NS, *track, reading->value);
}

static mt_status put_node(writer *to, int32_t node)
{
    char name[MT_EXPORT_TEXT_SIZE];
    Pf__Track track = PF__TRACK__INIT;
    track.name = mt_export_text(name, "interconnect of %s", to->job->nodes.rows[node].name);
    to->parent = ++to->track_count;
    to->event_tracks.count = 0;
    MT_TRY(put_track(to, &track, to->parent));
    return mt_export_each_node_sample(to->job, to->selection, node, put_node_sample, to);
}

/* An instant at each end, which a flow joins. */
static mt_status put_message(void *context, const mt_message_row *message)
{
    writer *to = context;
    if (!mt_selection_has_message(to->selection, message))
        return MT_OK;
    uint64_t flow = ++to->flow_count;
    Pf__Event send =
        new_event(INSTANT, thread_track(message->sender, message->send_thread), to->send_name);
    Pf__Event receive = new_event(INSTANT, thread_track(message->receiver, message->receive_thread),
                                  to->receive_name);
    send.n_flow_ids = receive.n_terminating_flow_ids = 1;
    send.flow_ids = receive.terminating_flow_ids = &flow;
    int64_t pairs[] = {ARG_PEER,
                       message->receiver,
                       ARG_TAG,
                       message->tag,
                       ARG_BYTES,
                       message->bytes,
                       message->ambiguous ? ARG_AMBIGUOUS : 0,
                       1,
                       0};
    MT_TRY(put_event(to, message->send_ns + MT_EXPORT_SHIFT_NS, &send, pairs));
    pairs[1] = message->sender;
    return put_event(to, message->receive_ns + MT_EXPORT_SHIFT_NS, &receive, pairs);
}

static mt_status put_all(writer *to)
{
    const mt_job *job = to->job;
    MT_TRY(mt_stack_reader_open(&to->stacks.reader, job));
    for (size_t i = 0; i < MT_COUNT(argument_names); i++)
        MT_TRY(put_name(to, i + 1, argument_names[i], true));
    for (size_t site = 0; site < job->sites.count; site++)
        MT_TRY(put_place(to, site));
    MT_TRY(intern(to, "send", &to->send_name));
    MT_TRY(intern(to, "receive", &to->receive_name));
    MT_TRY(mt_export_each_rank(job, to->selection, put_rank, to));
    for (size_t node = 0; job->network.count > 0 && node < job->nodes.count; node++)
        if (mt_selection_first_on_node(to->selection, job, node))
            MT_TRY(put_node(to, node));
    return mt_export_each_message(job, put_message, to);
}

mt_status mt_export_perfetto(const mt_job *job, const mt_selection *selection, const char *path)
{
    if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
        return mt_fail(MT_ERR_INVALID, "a Perfetto trace is not text; redirect it, or name a file");
    writer to = {.job = job, .selection = selection, .stacks = {&to.stream, .job = job}};
    MT_TRY(mt_output_open(&to.stream.output, job, path, ".pftrace"));
    mt_status status = mt_output_close(&to.stream.output, put_all(&to));
    if (status == MT_OK && strcmp(path, "-") != 0 && strcmp(path, to.stream.output.path) != 0)
        mt_say("wrote %s", to.stream.output.path);
    mt_perfetto_stacks_free(&to.stacks);
    mt_index_free(&to.names);
    free(to.event_tracks.rows);
    return status;
}
