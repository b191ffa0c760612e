/* mpitally-pack SPOOL TRACE: what a rank runs as it exits. */
#include <signal.h>

#include "trace/spool/pack.h"

int main(int argc, char **argv)
{
    if (argc != 3) {
        mt_say("usage: mpitally-pack SPOOL TRACE; for a whole run, use 'mpitally pack DIR'");
        return 2;
    }
    signal(SIGXFSZ, SIG_IGN); /* fail with a message instead */
    mt_status status = mt_spool_pack(argv[1], argv[2]);
    if (status == MT_OK || status == MT_ERR_NOT_FOUND)
        return 0;
    mt_say("%s; the spool is kept, and 'mpitally report' will pack it", mt_error_text());
    return 1;
}
