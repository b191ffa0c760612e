/* The routines of the Fortran module. They are C, so that the wrapper needs no Fortran library. */
#include <stddef.h>
#include <stdio.h>

#include "mpitally.h"

enum { NAME_SIZE = 256 };

/* A Fortran string has its length as a last, hidden argument, and is padded with blanks. */
void mpitally_region_begin_(const char *name, size_t length);
void mpitally_region_end_(const char *name, size_t length);

static const char *c_string(const char *name, size_t length, char text[NAME_SIZE])
{
    while (length > 0 && name[length - 1] == ' ')
        length--;
    snprintf(text, NAME_SIZE, "%.*s", (int)(length < NAME_SIZE ? length : NAME_SIZE - 1), name);
    return text;
}

void mpitally_region_begin_(const char *name, size_t length)
{
    char text[NAME_SIZE];
    mpitally_region_begin(c_string(name, length, text));
}

void mpitally_region_end_(const char *name, size_t length)
{
    char text[NAME_SIZE];
    mpitally_region_end(c_string(name, length, text));
}
