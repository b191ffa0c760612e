#include "model/window/request.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/quantity.h"
#include "base/rows.h"
#include "base/text.h"

static const char blanks[] = " \t\r\n";

static bool take_rank(const char **text, int32_t *rank)
{
    char *end;
    *text += strspn(*text, blanks);
    if (!isdigit((unsigned char)**text))
        return false;
    long long value = strtoll(*text, &end, 10);
    *text = end + strspn(end, blanks);
    *rank = (int32_t)MIN(value, INT32_MAX);
    return value < INT32_MAX;
}

static bool take_word(const char **text, const char *word)
{
    bool is_there = strncmp(*text, word, strlen(word)) == 0;
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

static bool take_stretch(const char **text, mt_rank_stretch *stretch)
{
    if (!take_rank(text, &stretch->first))
        return false;
    stretch->last = stretch->first;
    if (!take_word(text, "-") && !take_word(text, "..") && !take_word(text, "\u2013"))
        return true;
    return take_rank(text, &stretch->last) && stretch->last >= stretch->first;
}

mt_status mt_rank_set_add(mt_rank_set *set, const char *text)
{
    const char *rest = text + strspn(text, "[ \t");
    do {
        mt_rank_stretch stretch;
        if (!take_stretch(&rest, &stretch))
            return mt_fail(MT_ERR_INVALID, "'%s' is not a list of ranks, such as 0-3,8", text);
        MT_TRY(MT_APPEND(set, stretch.first, stretch.last));
        rest += strspn(rest, ",;] \t\r\n");
    } while (*rest);
    return MT_OK;
}

bool mt_rank_set_has(const mt_rank_set *set, int32_t rank)
{
    MT_EACH (stretch, set)
        if (rank >= stretch->first && rank <= stretch->last)
            return true;
    return set->count == 0;
}

mt_status mt_rank_set_check(const mt_rank_set *set, int32_t world_size)
{
    MT_EACH (stretch, set)
        if (stretch->last >= world_size)
            return mt_fail(MT_ERR_INVALID, "there is no rank %d: the job has ranks 0 to %d",
                           stretch->last, world_size - 1);
    return MT_OK;
}

static bool add_amount(const char *number, size_t length, const char *unit, int64_t *sum_ns)
{
    char text[128];
    int64_t ns;
    snprintf(text, sizeof text, "%.*s%s", (int)length, number, unit);
    if (length == 0 || mt_parse_ns(text, &ns) != MT_OK)
        return false;
    *sum_ns = mt_plus(*sum_ns, ns);
    return true;
}

/* Seconds, minutes:seconds or hours:minutes:seconds. */
static bool parse_clock(const char *text, int64_t *ns)
{
    static const char *const units[] = {"s", "min", "h"};
    size_t colons = 0;
    for (const char *at = text; *at; at++)
        colons += *at == ':';
    if (colons >= MT_COUNT(units))
        return false;
    for (size_t unit = colons + 1, length; unit-- > 0; text += length + (unit > 0)) {
        length = strcspn(text, ":");
        if (!add_amount(text, length, units[unit], ns))
            return false;
    }
    return true;
}

static const char *short_unit(const char *word)
{
    static const char *const units[][2] = {
        {"secs", "s"},     {"second", "s"},    {"seconds", "s"}, {"m", "min"},  {"mins", "min"},
        {"minute", "min"}, {"minutes", "min"}, {"hr", "h"},      {"hour", "h"}, {"hours", "h"}};
    for (size_t i = 0; i < MT_COUNT(units); i++)
        if (strcasecmp(word, units[i][0]) == 0)
            return units[i][1];
    return word;
}

/* One or more numbers, each with its unit. */
static bool parse_amounts(const char *text, int64_t *ns)
{
    while (*text) {
        char unit[16] = "";
        size_t digits = strspn(text, "0123456789.");
        const char *word = text + digits + strspn(text + digits, blanks);
        size_t letters = strcspn(word, "0123456789 \t");
        strncat(unit, word, MIN(letters, sizeof unit - 1));
        if (letters == 0 || !add_amount(text, digits, short_unit(unit), ns))
            return false;
        text = word + letters + strspn(word + letters, blanks);
    }
    return true;
}

mt_status mt_parse_moment(const char *text, int64_t *ns)
{
    char copy[64];
    size_t length = (size_t)snprintf(copy, sizeof copy, "%s", text);
    const char *plain = mt_text_trim(copy);
    bool has_unit = plain[strspn(plain, "0123456789.:e+-")];
    if (mt_parse_ns(text, ns) == MT_OK)
        return MT_OK;
    *ns = 0;
    if (length < sizeof copy && (has_unit ? parse_amounts(plain, ns) : parse_clock(plain, ns)))
        return MT_OK;
    return mt_fail(MT_ERR_INVALID, "'%s' is not a time, such as 1.5s, 250ms or 2:30", text);
}
