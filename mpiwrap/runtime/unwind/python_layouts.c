#include "runtime/unwind/python_layouts.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

/* tests/mpi/code/python_layout.c prints a version's row from its headers. */
static const mt_python_layout layouts[] = {
    {8, 176, 24, -1, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
    {9, 176, 24, -1, 24, 32, 104, 0, 112, 104, 40, 120, 0, 48, 72},
    {10, 176, 24, -1, 24, 32, 96, 0, 112, 104, 40, 120, 0, 48, 72},
    {11, 152, 56, 8, 48, 32, 56, 69, 128, 112, 72, 136, 184, 48, 72},
    {12, 136, 56, 0, 8, 0, 56, 70, 128, 112, 68, 136, 192, 40, 56},
    {13, 152, 72, -1, 8, 0, 56, 70, 128, 112, 68, 136, 200, 40, 56},
    {14, 152, 72, -1, 8, 0, 56, 74, 128, 112, 68, 136, 208, 40, 56},
    {15, 176, 72, -1, 8, 0, 56, 74, 128, 112, 68, 136, 208, 40, 56},
};

/* Layouts change until a version's first release candidate, and without the global lock. */
const mt_python_layout *mt_python_layout_of(const char *version)
{
    char *rest;
    if (strncmp(version, "3.", 2) != 0 || strstr(version, "free-threading"))
        return NULL;
    long minor = strtol(version + 2, &rest, 10);
    rest += strspn(rest, ".0123456789");
    for (size_t i = 0; i < MT_COUNT(layouts) && *rest != 'a' && *rest != 'b'; i++)
        if (layouts[i].minor == minor)
            return &layouts[i];
    return NULL;
}
