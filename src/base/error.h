/* Failure codes, each thread's last failure in words, and messages to the user. */
#ifndef MT_BASE_ERROR_H
#define MT_BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    MT_OK,
    MT_ERR_INVALID, /* a malformed argument or option */
    MT_ERR_NO_MEMORY,
    MT_ERR_SYSTEM,      /* a system call or a command failed */
    MT_ERR_NOT_FOUND,   /* no such event, file or table */
    MT_ERR_UNAVAILABLE, /* known, but this machine cannot do it */
    MT_ERR_PERMISSION,
    MT_ERR_CONFLICT, /* cannot be had together with what is there */
    MT_ERR_RUNNING,
    MT_ERR_NOT_RUNNING,
    MT_ERR_CORRUPT, /* a damaged or foreign file */
    MT_ERR_VERSION, /* a file from a newer release */
    MT_ERR_LIMIT,   /* past a documented limit */
} mt_status;

#define MT_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Stores the cause for mt_error_text(), which may itself be an argument. Keeps errno. */
void mt_error_set(const char *format, ...) MT_PRINTF(1);

/* return mt_fail(MT_ERR_SYSTEM, "cannot open %s: %m", path); */
#define mt_fail(status, ...) (mt_error_set(__VA_ARGS__), (status))
#define mt_fail_memory() mt_fail(MT_ERR_NO_MEMORY, "out of memory")

/* Returns from the calling function if the expression fails. */
#define MT_TRY(expression)                                                                         \
    do {                                                                                           \
        mt_status mt_tried = (expression);                                                         \
        if (mt_tried != MT_OK)                                                                     \
            return mt_tried;                                                                       \
    } while (0)

const char *mt_error_text(void);

/* Prints "mpitally: TEXT" as one line on standard error, in one write, with control characters
 * made harmless. It never raises SIGPIPE or SIGXFSZ, and is silent unless mt_say_is_heard. */
void mt_say(const char *format, ...) MT_PRINTF(1);

/* Whether descriptor 2 is still mt_say's stream, and not a file that took its number. */
bool mt_say_is_heard(void);

typedef struct {
    bool is_open;
    uint64_t device, inode;
} mt_stream_id;

/* What standard error was when this code was loaded. A library that is loaded late is given the
 * stream of one that was there from the start. */
mt_stream_id mt_say_stream(void);
void mt_say_set_stream(mt_stream_id stream);

#endif
