/* Sizes, times and paths as people type them. Parsing does not depend on the locale. */
#ifndef MT_BASE_QUANTITY_H
#define MT_BASE_QUANTITY_H

#include <limits.h>
#include <stdint.h>

#include "base/error.h"

/* "500M", "2 GiB", "1.5g", "4096". K, M, G, T and KiB... are powers of 1024; kB, MB... of 1000. */
mt_status mt_parse_bytes(const char *text, int64_t *bytes);

/* "10ms", "1.5 s", "250us", "2min". Only 0 may go without a unit. */
mt_status mt_parse_ns(const char *text, int64_t *ns);

/* "100", "250 Hz", "1kHz", "0.5/s". */
mt_status mt_parse_millihertz(const char *text, int64_t *millihertz);

/* Does what the typist left to a shell that did not: "~/x" and "~user/x" are in a home directory,
 * and "=out", from "-o=out", is "out". "./~x" and "./=x" stay as they are, like all else. */
mt_status mt_parse_path(const char *text, char path[PATH_MAX]);

#endif
