/* Keeps passwords, tokens and keys out of the texts that go into a trace. */
#ifndef MT_RUNTIME_SECRETS_H
#define MT_RUNTIME_SECRETS_H

#include <stddef.h>

/* `words` is `size` bytes of texts that each end with a 0, as in /proc/PID/cmdline. Returns them
 * with spaces between and "***" for each secret, from malloc; NULL if memory is short. */
char *mt_secrets_hide(const char *words, size_t size);

#endif
