#include "runtime/unwind/build_id.h"

#include <elf.h>
#include <string.h>
#include <sys/param.h>

void mt_build_id_find(const uint8_t *notes, size_t bytes, size_t alignment,
                      char text[MT_BUILD_ID_SIZE])
{
    size_t slack = alignment == 8 ? 7 : 3;
    Elf64_Nhdr note;
    for (size_t at = 0; at + sizeof note <= bytes;) {
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note, value = (name + note.n_namesz + slack) & ~slack;
        if (value + note.n_descsz > bytes)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 &&
            !memcmp(notes + name, "GNU", 4)) {
            size_t digits = 2 * (size_t)MIN(note.n_descsz, MT_LONGEST_BUILD_ID);
            for (size_t i = 0; i < digits; i++)
                text[i] = "0123456789abcdef"[notes[value + i / 2] >> (i % 2 ? 0 : 4) & 0xf];
            text[digits] = '\0';
        }
        at = (value + note.n_descsz + slack) & ~slack;
    }
}
