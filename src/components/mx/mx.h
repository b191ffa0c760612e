/* Myrinet Express and Open-MX, whose counters only their own commands can read. */
#ifndef MT_COMPONENTS_MX_MX_H
#define MT_COMPONENTS_MX_MX_H

#include <stdbool.h>

/* Whether probing mx would find a command to run. Starts nothing. */
bool mt_mx_is_installed(void);

#endif
