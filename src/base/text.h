/* Text that comes from users: making it safe to show, and finding what a misspelling meant. */
#ifndef MT_BASE_TEXT_H
#define MT_BASE_TEXT_H

#include <stddef.h>

/* Overwrites with '?' the control characters (C0, DEL, C1) and the bytes that are not UTF-8. */
void mt_text_defuse(char *text);

/* Overwrites with '?' only the bytes that are not UTF-8, for formats that escape the rest. */
void mt_text_mend(char *text);

/* Edits (insert, delete, replace) between two names, ignoring case. Looks at 255 bytes of each. */
size_t mt_text_distance(const char *a, const char *b);

/* Cuts white space from both ends, in place, and returns the new start. */
char *mt_text_trim(char *text);

#endif
