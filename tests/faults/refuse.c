/* refuse WHAT COMMAND...: runs COMMAND as a container, an old kernel or a poor file system would,
 * with `perf` (perf_event_open), `locks` (fcntl's), `pidfd` or `memfd` refused. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS(value, skip) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, skip)
#define IF(value, skip) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, skip, 0)
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define PROGRAM(filter) ((struct sock_fprog){sizeof(filter) / sizeof *(filter), filter})

static struct sock_filter perf[] = {LOAD(nr), UNLESS(SYS_perf_event_open, 1), FAIL(EPERM), ALLOW};
static struct sock_filter locks[] = {LOAD(nr),       UNLESS(SYS_fcntl, 4), LOAD(args[1]),
                                     IF(F_SETLK, 1), UNLESS(F_GETLK, 1),   FAIL(ENOLCK),
                                     ALLOW};
static struct sock_filter pidfd[] = {LOAD(nr), UNLESS(SYS_pidfd_open, 1), FAIL(ENOSYS), ALLOW};
static struct sock_filter memfd[] = {LOAD(nr), UNLESS(SYS_memfd_create, 1), FAIL(EPERM), ALLOW};

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    struct sock_fprog program = !strcmp(argv[1], "perf")    ? PROGRAM(perf)
                                : !strcmp(argv[1], "locks") ? PROGRAM(locks)
                                : !strcmp(argv[1], "pidfd") ? PROGRAM(pidfd)
                                                            : PROGRAM(memfd);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        return 125;
    execvp(argv[2], argv + 2);
    return 127;
}
