/* Sentences for the report, kept until the adapter asks for them. */
#ifndef MT_LOADER_REMARKS_H
#define MT_LOADER_REMARKS_H

#include "base/error.h"

/* The same sentence is kept once. Takes no lock, so it is safe inside the dynamic linker's. */
void mt_remark(const char *format, ...) MT_PRINTF(1);

/* The oldest that has not been taken, or NULL. For one thread at a time. */
const char *mt_remark_take(void);

#endif
