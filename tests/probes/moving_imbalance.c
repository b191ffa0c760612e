/* Makes up two OpenMP threads that take turns to have more work in one function, so that their
 * totals are equal, and prints what the idle time is charged to. On a real run, preemption would
 * move it too. */
#include <stdio.h>

#include "base/rows.h"
#include "trace/idle.h"

enum { POOL, EVEN, UNEVEN, SAMPLE_NS = 10000000, STEP_SAMPLES = 50 };

static mt_profile profile;
static mt_idle_timeline timeline;

static mt_status add_sample(int32_t thread, int64_t index)
{
    int64_t busy = 20 + (index / STEP_SAMPLES == thread ? 30 : 0), place = index % STEP_SAMPLES;
    int32_t frame = place < 10 ? EVEN : place < busy ? UNEVEN : POOL;
    uint8_t state = frame == POOL ? MT_DOING_IDLE : MT_DOING_USER;
    MT_TRY(MT_APPEND(&profile.stacks, thread, frame, state, SAMPLE_NS));
    MT_TRY(MT_APPEND(&profile.times, thread, state, SAMPLE_NS));
    return mt_idle_add(&timeline,
                       &(mt_stack_sample_row){index * SAMPLE_NS, SAMPLE_NS, thread, frame, state});
}

static mt_status blame(void)
{
    MT_TRY(MT_APPEND(&profile.modules, .path = "/lib/libgomp.so.1"));
    MT_TRY(MT_APPEND(&profile.modules, .path = "/bin/program"));
    MT_TRY(MT_APPEND(&profile.frames, .parent = MT_NO_FRAME));
    for (uint64_t function = EVEN; function <= UNEVEN; function++)
        MT_TRY(
            MT_APPEND(&profile.frames, .parent = POOL, .module = 1, .function_offset = function));
    for (int32_t thread = 0; thread < 2; thread++) {
        MT_TRY(MT_APPEND(&profile.threads, .role = MT_THREAD_WORKER));
        for (int index = 0; index < 2 * STEP_SAMPLES; index++)
            MT_TRY(add_sample(thread, index));
    }
    return mt_idle_blame(&profile, &timeline);
}

int main(void)
{
    mt_status status = blame();
    MT_EACH (row, &profile.idle)
        printf("frame %d, kind %d: %.0f ms\n", row->frame, row->kind, (double)row->idle_ns / 1e6);
    return status != MT_OK;
}
