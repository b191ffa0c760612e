/* The build id among a file's notes. */
#ifndef MT_RUNTIME_UNWIND_BUILD_ID_H
#define MT_RUNTIME_UNWIND_BUILD_ID_H

#include <stddef.h>
#include <stdint.h>

enum { MT_LONGEST_BUILD_ID = 64, MT_BUILD_ID_SIZE = 2 * MT_LONGEST_BUILD_ID + 1 };

/* Writes it in hexadecimal, if this segment has it. */
void mt_build_id_find(const uint8_t *notes, size_t bytes, size_t alignment,
                      char text[MT_BUILD_ID_SIZE]);

#endif
