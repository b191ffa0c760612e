/* mpitally-node SOCKET [LOG_ARGUMENT...]: the one helper of a run on a node. It watches over the
 * ranks, keeps a centre's log of them, and reads, when one asks, the sources that no rank can read
 * itself. The first rank starts it, detached, and it ends when the last one has finalized or died.
 */
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "log/job.h"
#include "runtime/helper/log/logger.h"
#include "runtime/helper/server.h"
#include "runtime/node/helper_sources.h"

/* The rank that started the helper may be bound to one core, which is busy. */
static void use_any_core(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

/* A batch system sends its signals to all of a job's processes, and it is then that we have work.
 */
static void block_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
}

static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 2 + MT_LOG_ARGUMENTS) {
        mt_say("mpitally-node is started by traced jobs, not by hand");
        return 2;
    }
    block_signals();
    use_any_core();
    allow_all_descriptors();
    if (argc > 2)
        mt_logger_start(argv + 2);
    mt_status status = mt_helper_serve(argv[1], mt_helper_sources_start());
    mt_helper_sources_finish();
    _exit(status != MT_OK);
}
