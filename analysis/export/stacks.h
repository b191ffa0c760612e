/* A rank's sampled stacks in the selection, thread by thread and in time order. */
#ifndef MT_EXPORT_STACKS_H
#define MT_EXPORT_STACKS_H

#include "export/input.h"
#include "model/frame_index.h"
#include "model/shapes.h"

/* Times are shifted, and a thread's spans do not overlap. */
typedef struct {
    int32_t thread;
    int32_t shape; /* or MT_NO_FRAME */
    mt_doing state;
    uint64_t start_ns, end_ns;
} mt_export_stack;

/* Zero is a closed one. Close it also after a failure. */
typedef struct {
    mt_frame_index *frames;
    mt_shapes shapes;
} mt_stack_reader;

mt_status mt_stack_reader_open(mt_stack_reader *reader, const mt_job *job);
void mt_stack_reader_close(mt_stack_reader *reader);

mt_status mt_export_each_stack(const mt_stack_reader *reader, const mt_export_rank *source,
                               mt_status (*visit)(void *context, const mt_export_stack *stack),
                               void *context);

/* A stack as its viewers take it, outermost first: routines, and then the state unless it is
 * MT_DOING_USER and there are routines. A state is counted on from the job's last routine. A deeper
 * stack keeps its innermost. */
enum { MT_MAX_EXPORT_DEPTH = 512 };
size_t mt_export_stack_list(const mt_job *job, const mt_export_stack *stack,
                            int32_t entries[MT_MAX_EXPORT_DEPTH]);

/* Of such an entry. A state has only a name, such as "[sleep]". */
enum { MT_STATE_NAME_SIZE = 32 };
mt_job_routine mt_export_stack_entry(const mt_job *job, int32_t entry,
                                     char name[MT_STATE_NAME_SIZE]);

#endif
