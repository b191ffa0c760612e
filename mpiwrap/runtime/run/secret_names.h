/* Tells from the name of an option, variable, header or field whether its value is a secret. */
#ifndef MT_RUNTIME_SECRET_NAMES_H
#define MT_RUNTIME_SECRET_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* By its words, however they are joined: --api-key, -Dapi.key, API_KEY, apiKey and APIKEY are
 * secret; --keyword, --sort-key, --max-tokens and --password-file are not. */
bool mt_name_is_secret(const char *name, size_t length);

/* Whether it is such as --no-password or --use-token, after which no value follows. */
bool mt_name_is_switch(const char *name, size_t length);

#endif
