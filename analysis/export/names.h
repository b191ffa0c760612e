/* Names as the formats take them. */
#ifndef MT_EXPORT_NAMES_H
#define MT_EXPORT_NAMES_H

#include "base/error.h"

enum { MT_EXPORT_TEXT_SIZE = 1024 };

/* Prints a name into `text`, cut to fit and as UTF-8 without control characters. */
char *mt_export_text(char text[MT_EXPORT_TEXT_SIZE], const char *format, ...) MT_PRINTF(2);

#endif
