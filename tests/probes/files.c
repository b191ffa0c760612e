/* files CASE: I/O of known sizes in the working directory. A file's name says how it is used. */
#include <aio.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>
#include <wchar.h>

#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

static char data[1 << 20];
static int early;
static FILE *early_stream;

static int create(const char *name)
{
    int file = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
    MUST(file >= 0);
    return file;
}

static void posix_variants(void)
{
    struct iovec part = {data, 1000};
    int file = create("posix");
    MUST(write(file, data, 1000) + pwrite(file, data, 1000, 1000) + writev(file, &part, 1) +
             pwritev(file, &part, 1, 0) + pwritev2(file, &part, 1, 0, 0) ==
         5000);
    MUST(fsync(file) == 0 && close(file) == 0);
    volatile int flags = O_RDONLY; /* fortified, this is __openat_2 */
    volatile size_t size = 100;
    part.iov_len = size;
    file = openat(AT_FDCWD, "./posix", flags);
    MUST(read(file, data, size) + pread(file, data, size, 0) + readv(file, &part, 1) +
             preadv(file, &part, 1, 0) + preadv2(file, &part, 1, 0, 0) ==
         500);
    MUST(write(file, data, 1) < 0 && errno == EBADF);
    close(file);

    int source = create("source"), target = create("target");
    MUST(pwrite(source, data, 700, 0) == 700 && sendfile(target, source, NULL, 300) == 300 &&
         copy_file_range(source, NULL, target, NULL, 400, 0) == 400);
    struct aiocb request = {.aio_fildes = create("aio"), .aio_buf = data, .aio_nbytes = 100000};
    MUST(aio_write(&request) == 0);
    while (aio_error(&request) == EINPROGRESS)
        aio_suspend(&(const struct aiocb *){&request}, 1, NULL);
    MUST(aio_return(&request) == 100000);

    char name[] = "temporary-XXXXXX";
    file = mkstemp(name);
    unlink(name);
    MUST(write(file, data, 11) == 11);
}

static void descriptors(void)
{
    int file = create("duplicated"), other = create("replaced"), pair[2];
    MUST(write(other, data, 1) == 1 && write(dup(file), data, 10) == 10 &&
         write(dup2(file, other), data, 100) == 100 &&
         write(fcntl(file, F_DUPFD, 200), data, 1000) == 1000);
    close(other);
    close(file);
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    for (int i = 0; i < 100; i++)
        MUST(write(pair[0], data, 5000) == 5000 && read(pair[1], data, 5000) == 5000);
    MUST(write(early, data, 21) == 21 && fputs("22 bytes of early text", early_stream) >= 0);
    fclose(early_stream);
}

static void streams(void)
{
    FILE *stream = fopen("stdio", "w");
    for (int i = 0; i < 10000; i++)
        fprintf(stream, "%9d", i), putc_unlocked('\n', stream);
    fwrite(data, 1, 200000, stream);
    stream = freopen("stdio", "r", stream);
    while (getc(stream) != EOF)
        continue;
    fclose(stream);
    stream = fdopen(create("wide"), "w");
    fwprintf(stream, L"%40d", 1);
    fclose(stream);
    dprintf(create("dprintf"), "%50d", 1);
    printf("%59d\n", 1);
    fflush(stdout);
}

static void *write_often(void *unused)
{
    int file = open("threads", O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (int i = 0; i < 2000; i++)
        MUST(write(file, data, 3) == 3);
    close(file);
    return unused;
}

static void variants(void)
{
    posix_variants();
    descriptors();
    streams();
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, write_often, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    MUST(syscall(SYS_write, create("raw"), data, sizeof data) == sizeof data);
    int paused = create("paused");
    MPI_Pcontrol(0);
    MUST(write(paused, data, sizeof data) == sizeof data);
    MPI_Pcontrol(1);
}

static void mpi_io(void)
{
    int rank;
    MPI_File file;
    MPI_Request request;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * 100000, data, 100000 * (rank + 1), MPI_BYTE,
                          MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 300000 + rank * 200000, data, 200000, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(file, rank * 500, data, 500, MPI_BYTE);
    MPI_File_write_at_all_end(file, data, MPI_STATUS_IGNORE);
    MPI_File_iread_at_all(file, rank * 70, data, 70, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_read_at(file, 600000, data, 500000, MPI_BYTE, MPI_STATUS_IGNORE); /* past the end */
    MPI_File_close(&file);
}

static void many(void)
{
    MUST(mkdir("out", 0700) == 0);
    for (int i = 0; i < 1500; i++) {
        char name[32];
        snprintf(name, sizeof name, "out/%d", i);
        int file = create(name);
        MUST(write(file, data, 7) == 7 && close(file) == 0);
    }
}

static void *feed_late(void *file)
{
    usleep(400000);
    MUST(syscall(SYS_write, *(int *)file, data, 1) == 1);
    return NULL;
}

static sigjmp_buf timed_out;

static void leave(int signal)
{
    siglongjmp(timed_out, signal);
}

/* Prints the seconds of a read that ends, and of one that is left by a jump. */
static void slow(void)
{
    pthread_t feeder;
    MUST(mkfifo("slow", 0600) == 0);
    int file = open("slow", O_RDWR);
    pthread_create(&feeder, NULL, feed_late, &file);
    double start = MPI_Wtime();
    MUST(read(file, data, 1) == 1);
    printf("%f\n", MPI_Wtime() - start);
    pthread_join(feeder, NULL);
    signal(SIGALRM, leave);
    start = MPI_Wtime();
    if (!sigsetjmp(timed_out, 1)) {
        ualarm(100000, 0);
        MUST(read(file, data, 1) < 0);
    }
    printf("%f\n", MPI_Wtime() - start);
    usleep(300000);
}

static volatile sig_atomic_t handled;

/* NOLINTBEGIN(bugprone-signal-handler): errno is safe here */
static void write_in_handler(int signal)
{
    (void)signal;
    int saved_errno = errno, file = open("handler", O_WRONLY | O_CREAT | O_APPEND, 0600);
    handled += write(file, data, 1) == 1;
    close(file);
    errno = saved_errno;
}

/* NOLINTEND(bugprone-signal-handler) */

static void signals(void)
{
    int file = create("interrupted");
    signal(SIGALRM, write_in_handler);
    ualarm(200, 200);
    while (handled < 500) {
        free(malloc(100000));
        MUST(pwrite(file, data, 1, 0) == 1);
    }
    signal(SIGALRM, SIG_IGN);
    ualarm(0, 0);
}

/* Step N writes N kilobytes to a file of its own and a byte to the log, and prints when. */
static void steps(void)
{
    double start = MPI_Wtime();
    int log = create("log");
    for (size_t step = 1; step <= 4; step++) {
        char name[32];
        snprintf(name, sizeof name, "step %zu", step);
        usleep(300000);
        MUST(write(create(name), data, 1000 * step) > 0 && write(log, data, 1) == 1);
        printf("%f\n", MPI_Wtime() - start);
    }
}

static void killed(void)
{
    MUST(write(create("before the kill"), data, 12345) == 12345);
    sleep(1);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"variants", variants}, {"mpi_io", mpi_io}, {"many", many},  {"slow", slow},
                 {"signals", signals},   {"killed", killed}, {"steps", steps}};
    early = create("early");
    early_stream = fopen("early stream", "w");
    MUST(write(early, data, 5) == 5);
    MPI_Init(&argc, &argv);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name))
            cases[i].run();
    MPI_Finalize();
}
