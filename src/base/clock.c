#include "base/clock.h"

#include <stdio.h>
#include <string.h>

bool mt_clock_has_counter;

void mt_clock_init(void)
{
    char name[32] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return;
    if (fgets(name, sizeof name, file))
        mt_clock_has_counter = !strcmp(name, "tsc\n") || !strcmp(name, "arch_sys_counter\n");
    fclose(file);
}

uint64_t mt_clock_slow_ticks(void)
{
    return (uint64_t)mt_clock_node_ns();
}

/* The tightest of three tries, since an interrupt may fall between the readings. */
mt_anchor mt_clock_anchor(void)
{
    mt_anchor best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = mt_clock_ticks();
        int64_t node_ns = mt_clock_node_ns(), epoch_ns = mt_clock_ns(CLOCK_REALTIME);
        uint64_t width = mt_clock_ticks() - before;
        if (width < tightest) {
            tightest = width;
            best = (mt_anchor){before + width / 4, node_ns, epoch_ns};
        }
    }
    return best;
}
