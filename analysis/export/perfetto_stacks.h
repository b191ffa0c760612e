/* Sampled stacks as Perfetto's own samples, of which its UI makes flame graphs. */
#ifndef MT_EXPORT_PERFETTO_STACKS_H
#define MT_EXPORT_PERFETTO_STACKS_H

#include "export/perfetto_stream.h"
#include "export/stacks.h"
#include "model/index.h"

typedef struct {
    struct {
        int32_t shape, state;
    } key;
    uint64_t id;
} mt_perfetto_stack;

/* Begin with the first two members, and open the reader. */
typedef struct {
    mt_perfetto_stream *stream;
    const mt_job *job;
    mt_stack_reader reader;
    MT_HASH_MAP(mt_perfetto_stack) stacks;
    MT_ARRAY(bool) has_frame;
    mt_index *modules;
    size_t module_count;
} mt_perfetto_stacks;

/* Thread 0 has the process's id, and the others those from `first_other_tid` on. */
mt_status mt_perfetto_put_stacks(mt_perfetto_stacks *stacks, const mt_export_rank *source,
                                 int32_t pid, int32_t first_other_tid);
void mt_perfetto_stacks_free(mt_perfetto_stacks *stacks);

#endif
