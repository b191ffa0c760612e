/* mpitally-pack SPOOL [TRACE]: what a rank runs as it exits. TRACE is beside SPOOL by default. */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "trace/spool/pack.h"

int main(int argc, char **argv)
{
    const char *extension = argc == 2 ? strrchr(argv[1], '.') : NULL;
    char beside[PATH_MAX];
    if (extension)
        snprintf(beside, sizeof beside, "%.*s.h5", (int)(extension - argv[1]), argv[1]);
    if (!extension && argc != 3) {
        mt_say("usage: mpitally-pack SPOOL [TRACE]; for a whole run, use 'mpitally pack DIR'");
        return 2;
    }
    signal(SIGXFSZ, SIG_IGN); /* fail with a message instead */
    mt_status status = mt_spool_pack(argv[1], extension ? beside : argv[2]);
    if (status == MT_OK || status == MT_ERR_NOT_FOUND)
        return 0;
    mt_say("%s", mt_error_text());
    return 1;
}
