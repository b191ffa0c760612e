#include "base/error.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { TEXT_SIZE = 1024 };

static _Thread_local char last_error[TEXT_SIZE];

void mt_error_set(const char *format, ...)
{
    int saved_errno = errno;
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_error, text, strlen(text) + 1);
    errno = saved_errno;
}

const char *mt_error_text(void)
{
    return last_error;
}

static mt_stream_id find_standard_error(void)
{
    struct stat file;
    if (fstat(STDERR_FILENO, &file) != 0)
        return (mt_stream_id){0};
    return (mt_stream_id){true, file.st_dev, file.st_ino};
}

static mt_stream_id say_stream;
static bool is_stream_chosen;

void mt_say_set_stream(mt_stream_id stream)
{
    say_stream = stream;
    is_stream_chosen = true;
}

mt_stream_id mt_say_stream(void)
{
    if (!is_stream_chosen)
        mt_say_set_stream(find_standard_error());
    return say_stream;
}

__attribute__((constructor(101))) static void choose_stream(void)
{
    int saved_errno = errno;
    mt_say_stream();
    errno = saved_errno;
}

bool mt_say_is_heard(void)
{
    mt_stream_id chosen = mt_say_stream(), now = find_standard_error();
    return chosen.is_open && now.is_open && chosen.device == now.device &&
           chosen.inode == now.inode;
}

/* A closed pipe or a file at its limit must not kill the application on our account. */
static void write_without_signals(const char *line, size_t length)
{
    sigset_t signals, before, pending;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    sigpending(&pending);
    if (TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, length)) < 0) {
        int raised = errno == EPIPE ? SIGPIPE : errno == EFBIG ? SIGXFSZ : 0;
        sigemptyset(&signals);
        if (raised && !sigismember(&pending, raised) && sigaddset(&signals, raised) == 0)
            sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void mt_say(const char *format, ...)
{
    static const char prefix[] = "mpitally: ";
    int saved_errno = errno, cancel_state;
    char line[2 * TEXT_SIZE], *text = stpcpy(line, prefix);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof line - strlen(prefix), format, arguments);
    va_end(arguments);
    mt_text_defuse(text);
    size_t length = strlen(line);
    line[length++] = '\n';
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (mt_say_is_heard())
        write_without_signals(line, length);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
