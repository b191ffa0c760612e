/* The options of a recording. One table gives the flags of `record`, the variables and the help. */
#ifndef MT_BASE_OPTIONS_H
#define MT_BASE_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum {
    MT_MAX_REQUESTED_EVENTS = 64,
    MT_EVENT_NAME_SIZE = 128,
    MT_INTERVAL_AUTO = -1,       /* this many times the measured cost of a reading: */
    MT_INTERVAL_PER_COST = 1200, /* a thread's and the node's together take 1/600 of the time */
    MT_DEFAULT_SAMPLE_HZ = 100,
    MT_MOST_SAMPLE_HZ = 10000,
};

typedef struct {
    char output[PATH_MAX];                                    /* empty: mpitally-PROGRAM */
    char events[MT_MAX_REQUESTED_EVENTS][MT_EVENT_NAME_SIZE]; /* beside the defaults */
    int event_count;
    int64_t interval_ns;
    int64_t max_bytes;
    int64_t sample_period_ns; /* between two stacks of a thread; 0 for none */
    bool profile;
    bool per_node;
    bool is_log; /* a centre's log: silent, and of totals alone unless MPITALLY_MODE says trace */
} mt_options;

typedef struct {
    const char *name; /* the long flag */
    char letter;      /* the short flag, or 0 */
    const char *variable, *argument, *help;
    mt_status (*parse)(mt_options *options, const char *text); /* changes nothing if it fails */
} mt_option;

enum { MT_OPTION_COUNT = 7 };
extern const mt_option mt_option_table[MT_OPTION_COUNT];

/* Defaults, then the variables. `complain` hears of each malformed value (MT_ERR_INVALID or
 * MT_ERR_LIMIT; the default stays) and of each unknown MPITALLY_ name (MT_ERR_NOT_FOUND). */
void mt_options_load(mt_options *options, void (*complain)(mt_status status, const char *text));

#endif
