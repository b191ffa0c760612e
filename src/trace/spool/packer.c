/* mpitally-pack SPOOL [TRACE]: what a rank runs as it exits. TRACE is beside SPOOL by default. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "trace/spool/pack.h"

int main(int argc, char **argv)
{
    const char *extension = argc == 2 ? strrchr(argv[1], '.') : NULL;
    char *trace = argc == 3 ? argv[2] : NULL;
    if (extension && asprintf(&trace, "%.*s.h5", (int)(extension - argv[1]), argv[1]) < 0)
        trace = NULL;
    if (!trace) {
        mt_say("usage: mpitally-pack SPOOL [TRACE]; for a whole run, use 'mpitally pack DIR'");
        return 2;
    }
    signal(SIGXFSZ, SIG_IGN); /* fail with a message instead */
    mt_status status = mt_spool_pack(argv[1], trace);
    if (status == MT_OK || status == MT_ERR_NOT_FOUND)
        return 0;
    mt_say("%s", mt_error_text());
    return 1;
}
