/* The `mpitally` command: it runs `record` itself and hands the other commands to libexec. */
#ifndef MT_LAUNCH_RECORD_H
#define MT_LAUNCH_RECORD_H

#include "base/error.h"

enum {
    MT_EXIT_UNUSABLE = 1,
    MT_EXIT_USAGE = 2,
    MT_EXIT_CANNOT_RUN = 126, /* this and the next as a shell gives them */
    MT_EXIT_NO_PROGRAM = 127,
};

/* argv[0] is the command's name. Returns, with an exit status, only if the program did not start.
 */
int mt_record_main(int argc, char **argv);

#endif
