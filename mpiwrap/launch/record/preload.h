/* Gets the wrapper into the program that `record` becomes. */
#ifndef MT_LAUNCH_RECORD_PRELOAD_H
#define MT_LAUNCH_RECORD_PRELOAD_H

#include "base/error.h"

/* Sets up the environment so that the next exec loads the wrapper. */
mt_status mt_preload_arrange(void);

/* Has the next exec find our counting core under the name of PAPI's library. */
mt_status mt_preload_replace_papi(void);

#endif
