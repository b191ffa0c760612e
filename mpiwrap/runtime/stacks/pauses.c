#include "runtime/stacks/pauses.h"

#include "runtime/recorder.h"

enum { REMEMBERED = 1024 };

static _Atomic uint64_t times[REMEMBERED], count;

void mt_pauses_note_switch(void)
{
    times[count % REMEMBERED] = mt_now();
    count++;
}

bool mt_pauses_cover(uint64_t time)
{
    uint64_t all = count, earlier = all;
    for (; earlier && times[(earlier - 1) % REMEMBERED] > time; earlier--)
        if (all - earlier == REMEMBERED)
            return true;
    return earlier % 2;
}
