/* Options of the library, of a component and of one event set. */
#ifndef MT_PAPI_OPTIONS_H
#define MT_PAPI_OPTIONS_H

/* How often software overflows are looked for. */
int mt_papi_timer_ns(void);

#endif
