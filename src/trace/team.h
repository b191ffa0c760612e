/* Which of a rank's threads share its work, and which of their stacks are parallel code. */
#ifndef MT_TRACE_TEAM_H
#define MT_TRACE_TEAM_H

#include "base/error.h"
#include "trace/rank.h"

typedef struct {
    int64_t state_ns[MT_DOING_COUNT];
    int64_t life_ns;           /* without pauses */
    int64_t shared_ns;         /* of its work, in functions that other threads run too */
    int64_t first_ns, last_ns; /* on the timeline; equal if it is not there */
    bool uses_openmp, is_member;
} mt_team_thread;

typedef struct {
    int32_t function; /* the innermost outside the system's libraries, as an index; or -1 */
    int32_t path;     /* the first frame with the same callers and function */
    bool is_in_openmp, is_cut;
} mt_team_frame;

typedef struct {
    const mt_profile *profile;
    mt_team_thread *threads;
    mt_team_frame *frames; /* for each of the profile's, and at [MT_NO_FRAME] */
    MT_ARRAY(struct mt_team_function {
        int32_t thread; /* the first that ran it */
        bool is_shared;
    })
    functions;
    int width;           /* how many threads work at once, at most */
    bool has_own_pool;   /* some members are not OpenMP's */
    bool main_hands_out; /* thread 0 only waits while the others work */
} mt_team;

mt_status mt_team_find(mt_team *team, const mt_profile *profile, const mt_stack_sample_row *samples,
                       size_t sample_count);
void mt_team_free(mt_team *team);

static inline bool mt_doing_is_work(unsigned state)
{
    return state == MT_DOING_USER || state == MT_DOING_KERNEL;
}

/* Whether the numbers are in range: they come from a file. */
bool mt_team_knows(const mt_team *team, int32_t thread, int32_t frame, unsigned state);

bool mt_team_shares(const mt_team *team, int32_t frame);

#endif
