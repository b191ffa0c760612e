#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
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

/* Standard error is the application's: a closed pipe there must not kill it on our account. */
static void write_without_signals(const char *line)
{
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    if (write(STDERR_FILENO, line, strlen(line)) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void mt_say(const char *format, ...)
{
    int saved_errno = errno;
    char text[2 * TEXT_SIZE], line[sizeof text + sizeof "mpitally: \n"];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mt_text_defuse(text);
    snprintf(line, sizeof line, "mpitally: %s\n", text);
    write_without_signals(line);
    errno = saved_errno;
}
