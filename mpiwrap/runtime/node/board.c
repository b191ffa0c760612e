#include "runtime/node/board.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/clock.h"

#define FOLDER "/dev/shm"
#define PREFIX "mpitally-%u-"

enum { OPEN_FLAGS = O_RDWR | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK, NS_PER_MS = 1000000 };

/* Containers may share /dev/shm and a host name, and yet see different interfaces. */
static void name_board(const char *run_key, char path[MT_BOARD_PATH_SIZE])
{
    struct utsname host = {0};
    struct stat network = {0};
    uname(&host);
    stat("/proc/self/ns/net", &network);
    uint64_t seed = XXH64(host.nodename, strlen(host.nodename), network.st_ino);
    snprintf(path, MT_BOARD_PATH_SIZE, FOLDER "/" PREFIX "%016llx", geteuid(),
             (unsigned long long)XXH64(run_key, strlen(run_key), seed));
}

/* These locks belong to the open file, which a mapping keeps alive after its descriptor closes. */
static bool lock(int file, int command, short type)
{
    return fcntl(file, command, &(struct flock){.l_type = type, .l_whence = SEEK_SET}) == 0;
}

static bool is_private(int file, struct stat *facts)
{
    return fstat(file, facts) == 0 && S_ISREG(facts->st_mode) && facts->st_uid == geteuid() &&
           !(facts->st_mode & (S_IRWXG | S_IRWXO)) && facts->st_nlink <= 1;
}

static void remove_once_locked(const char *path, int file, int command)
{
    struct stat facts;
    if (lock(file, command, F_WRLCK) && is_private(file, &facts) && facts.st_nlink)
        unlink(path);
}

static void remove_if_deserted(const char *path)
{
    int file = open(path, OPEN_FLAGS);
    if (file < 0)
        return;
    remove_once_locked(path, file, F_OFD_SETLK);
    close(file);
}

static void sweep(void)
{
    char prefix[32], path[sizeof FOLDER + NAME_MAX + 1];
    size_t length = (size_t)snprintf(prefix, sizeof prefix, PREFIX, geteuid());
    DIR *folder = opendir(FOLDER);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (strncmp(name, prefix, length) != 0 || strlen(name + length) != 16 ||
            strspn(name + length, "0123456789abcdef") != 16)
            continue;
        snprintf(path, sizeof path, FOLDER "/%s", name);
        remove_if_deserted(path);
    }
    closedir(folder);
}

static mt_status map(const char *path, int file, mt_board **board)
{
    void *mapped = mmap(NULL, sizeof **board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        return mt_fail(MT_ERR_SYSTEM, "cannot map %s: %m", path);
    madvise(mapped, sizeof **board, MADV_DONTFORK); /* or a child would keep the lock */
    *board = mapped;
    return MT_OK;
}

/* Every page is allocated now, since one that a full file system refuses later is a SIGBUS. */
static mt_status allocate(int file)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(mt_board))
        return mt_fail(MT_ERR_LIMIT, "'ulimit -f' forbids a file of %zu bytes", sizeof(mt_board));
    do
        errno = posix_fallocate(file, 0, sizeof(mt_board));
    while (errno == EINTR);
    return errno ? mt_fail(MT_ERR_SYSTEM, "no room for a file in " FOLDER ": %m") : MT_OK;
}

static mt_status found(mt_board_seat *seat, int file)
{
    mt_status status = allocate(file);
    if (status == MT_OK)
        status = map(seat->path, file, &seat->board);
    if (status != MT_OK) {
        unlink(seat->path);
        return status;
    }
    seat->founding_file = file;
    sweep();
    return MT_OK;
}

/* MT_ERR_RUNNING: another process is making or removing the file, so try again. */
static mt_status take_seat(mt_board_seat *seat, int file)
{
    struct stat facts;
    bool is_alone = lock(file, F_OFD_SETLK, F_WRLCK);
    if (!is_alone && errno != EAGAIN && errno != EACCES)
        return mt_fail(MT_ERR_SYSTEM, "cannot lock %s: %m", seat->path);
    bool is_locked = is_alone || lock(file, F_OFD_SETLK, F_RDLCK);
    if (!is_private(file, &facts))
        return mt_fail(MT_ERR_PERMISSION, "%s is not a private file of this user", seat->path);
    if (!is_locked || !facts.st_nlink)
        return MT_ERR_RUNNING;
    if (is_alone && !facts.st_size)
        return found(seat, file);
    if (is_alone) /* left by a killed run that had the same key */
        unlink(seat->path);
    if (is_alone || facts.st_size != sizeof(mt_board))
        return MT_ERR_RUNNING;
    MT_TRY(map(seat->path, file, &seat->board));
    if (seat->board->is_open)
        return MT_OK;
    munmap(seat->board, sizeof(mt_board));
    seat->board = NULL;
    return MT_ERR_RUNNING;
}

mt_status mt_board_join(const char *run_key, mt_board_seat *seat)
{
    *seat = (mt_board_seat){.founding_file = -1};
    name_board(run_key, seat->path);
    /* The first rank may itself be waiting for the helper. */
    for (long waited_ns = 0; waited_ns / NS_PER_MS < 2 * MT_BOARD_PATIENCE_MS;) {
        int file = open(seat->path, OPEN_FLAGS | O_CREAT, S_IRUSR | S_IWUSR);
        if (file < 0)
            return mt_fail(MT_ERR_SYSTEM, "cannot open %s: %m", seat->path);
        mt_status status = take_seat(seat, file);
        if (file != seat->founding_file)
            close(file);
        if (status != MT_ERR_RUNNING)
            return status;
        long pause_ns = NS_PER_MS / 10 + waited_ns / 16;
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
        waited_ns += pause_ns;
    }
    return mt_fail(MT_ERR_SYSTEM, "another process keeps %s locked", seat->path);
}

void mt_board_open(mt_board_seat *seat)
{
    seat->board->is_open = true;
    lock(seat->founding_file, F_OFD_SETLK, F_RDLCK);
    close(seat->founding_file);
    seat->founding_file = -1;
}

void mt_board_leave(mt_board_seat *seat)
{
    munmap(seat->board, sizeof(mt_board));
    seat->board = NULL;
    remove_if_deserted(seat->path);
}

mt_status mt_board_visit(const char *path, int *file, mt_board **board)
{
    struct stat facts;
    *file = open(path, OPEN_FLAGS);
    if (*file < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot open %s: %m", path);
    if (!is_private(*file, &facts) || facts.st_size != sizeof(mt_board))
        return mt_fail(MT_ERR_CORRUPT, "%s is not the shared file of a run", path);
    return map(path, *file, board);
}

void mt_board_outlast(const char *path, int file)
{
    remove_once_locked(path, file, F_OFD_SETLKW);
}

void mt_board_wait(_Atomic uint32_t *word, uint32_t seen, int timeout_ms)
{
    struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * (long)NS_PER_MS};
    syscall(SYS_futex, word, FUTEX_WAIT, seen, timeout_ms < 0 ? NULL : &timeout, NULL, 0);
}

void mt_board_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
