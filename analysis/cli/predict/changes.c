#include "cli/predict/changes.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/quantity.h"
#include "base/rows.h"
#include "base/text.h"

#define LEAST_FACTOR 1e-6

mt_status mt_changes_add_speedup(mt_changes *changes, char *text)
{
    char *equals = strrchr(text, '='), *rest;
    if (!equals)
        return mt_fail(MT_ERR_INVALID, "'%s' has no factor; write FUNCTION=FACTOR, as in solve=2",
                       text);
    *equals = '\0';
    char *function = mt_text_trim(text), *number = mt_text_trim(equals + 1);
    double factor = strtod(number, &rest);
    if (!*function)
        return mt_fail(MT_ERR_INVALID, "name a function before the '='");
    rest += strspn(rest, " ");
    if (!(factor >= LEAST_FACTOR) ||
        (*rest && strcasecmp(rest, "x") != 0 && strcmp(rest, "\u00d7") != 0))
        return mt_fail(MT_ERR_INVALID,
                       "'%s' is not a factor; 2 is twice as fast, 1.25 takes a fifth off, and inf "
                       "leaves it out",
                       number);
    return MT_APPEND(&changes->speedups, function, factor);
}

static bool cut_ending(char *text, const char *ending, int (*compare)(const char *, const char *))
{
    size_t length = strlen(text), cut = strlen(ending);
    if (length <= cut || compare(text + length - cut, ending) != 0)
        return false;
    text[length - cut] = '\0';
    return true;
}

/* Makes a size in bits one in bytes of the same number. Networks count bits in powers of 1000. */
static bool cut_bits(char *size)
{
    if (!cut_ending(size, "bits", strcasecmp) && !cut_ending(size, "bit", strcasecmp) &&
        !cut_ending(size, "b", strcmp))
        return false;
    memcpy(size + strlen(size), "B", sizeof "B");
    return true;
}

mt_status mt_parse_bandwidth(const char *text, double *bytes_per_s)
{
    char copy[64];
    size_t length = (size_t)snprintf(copy, sizeof copy, "%s", text);
    char *size = mt_text_trim(copy);
    *bytes_per_s = INFINITY;
    if (!strcasecmp(size, "inf") || !strcasecmp(size, "infinite") || !strcasecmp(size, "infinity"))
        return MT_OK;
    bool is_ps = cut_ending(size, "ps", strcasecmp);
    if (!is_ps && !cut_ending(size, "/s", strcasecmp))
        cut_ending(size, "/sec", strcasecmp);
    size = mt_text_trim(size);
    size_t end = strlen(size);
    if (!is_ps && end > 2 && size[end - 1] == 'b' && strchr("mgt", size[end - 2]))
        return mt_fail(MT_ERR_INVALID, "'%s' may be bytes or bits; write %cB/s or %cbit/s", text,
                       toupper(size[end - 2]), toupper(size[end - 2]));
    if (end > 1 && strchr("MGT", toupper(size[end - 1])) && !isalpha(size[end - 2]))
        return mt_fail(MT_ERR_INVALID, "'%s' may be bytes or bits; write %cB/s or %cbit/s", text,
                       toupper(size[end - 1]), toupper(size[end - 1]));
    if (!cut_ending(size, "ytes", strcasecmp))
        cut_ending(size, "yte", strcasecmp);
    bool is_bits = strlen(size) == end && cut_bits(size);
    int64_t amount;
    if (length >= sizeof copy - 1 || mt_parse_bytes(size, &amount) != MT_OK || amount == 0)
        return mt_fail(MT_ERR_INVALID, "'%s' is not a rate such as 12.5GB/s or 100Gbit/s", text);
    *bytes_per_s = (double)amount / (is_bits ? 8 : 1);
    return MT_OK;
}
