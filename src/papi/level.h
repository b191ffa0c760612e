/* How far the library has been initialized. */
#ifndef MT_PAPI_LEVEL_H
#define MT_PAPI_LEVEL_H

#include "papi/errors.h"

/* Adds a PAPI_*_INITED bit to what PAPI_is_initialized says. */
void mt_papi_raise_level(int bit);
int mt_papi_need_init(void);
void mt_papi_clear_level(void);

#endif
