#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { LONGEST_COMPARED = 255 };

/* The length of the UTF-8 character at text, or 0. The process's locale is not ours to set. */
static size_t decode(const unsigned char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *text;
    if (*text < 0x80)
        return 1;
    size_t length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2 * (*text >= 0xc0);
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3f);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static void overwrite_bad(char *text, bool controls_too)
{
    while (*text) {
        uint32_t code;
        size_t length = decode((const unsigned char *)text, &code);
        bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
        if (length == 0 || (control && controls_too))
            *text++ = '?';
        else
            text += length;
    }
}

void mt_text_defuse(char *text)
{
    overwrite_bad(text, true);
}

void mt_text_mend(char *text)
{
    overwrite_bad(text, false);
}

size_t mt_text_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_COMPARED), b_length = strnlen(b, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1] = {0};
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (size_t i = 0; i < a_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b_length; j++) {
            bool differ = tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]);
            size_t replace = diagonal + differ;
            size_t shift = (row[j] < row[j + 1] ? row[j] : row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = replace < shift ? replace : shift;
        }
    }
    return row[b_length];
}

char *mt_text_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}
