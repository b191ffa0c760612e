#include "base/date.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/text.h"

enum { FIRST_YEAR = 1970, LAST_YEAR = 2200, YEAR_OF_TM = 1900, OLDEST_AGE = 1000000 };

static bool parse_day_word(const char *text, time_t *moment)
{
    bool is_yesterday = !strcasecmp(text, "yesterday");
    struct tm now;
    localtime_r(moment, &now);
    struct tm day = {.tm_year = now.tm_year,
                     .tm_mon = now.tm_mon,
                     .tm_mday = now.tm_mday - is_yesterday,
                     .tm_isdst = -1};
    if (!is_yesterday && strcasecmp(text, "today") != 0)
        return false;
    *moment = mktime(&day);
    return true;
}

/* A bare "m" could be minutes or months. */
static bool parse_age(const char *text, time_t *moment)
{
    static const struct {
        const char *name;
        size_t shortest;
        double seconds;
    } units[] = {{"minutes", 3, 60}, {"hours", 1, 3600}, {"days", 1, 86400}, {"weeks", 1, 604800}};
    char *unit;
    double amount = strtod(text, &unit);
    if (unit == text || !(amount >= 0 && amount <= OLDEST_AGE))
        return false;
    unit += strspn(unit, " ");
    size_t length = strcspn(unit, " ");
    for (size_t i = 0; i < MT_COUNT(units); i++)
        if (length >= units[i].shortest && !strncasecmp(unit, units[i].name, length) &&
            (!unit[length] || !strcasecmp(unit + length, " ago"))) {
            *moment -= (time_t)(amount * units[i].seconds);
            return true;
        }
    return false;
}

/* mktime would take 30 February for a day in March. */
static bool to_moment(struct tm typed, bool has_offset, time_t *moment)
{
    struct tm parts = typed;
    parts.tm_isdst = -1;
    *moment = has_offset ? timegm(&parts) - typed.tm_gmtoff : mktime(&parts);
    return parts.tm_mday == typed.tm_mday && typed.tm_year + YEAR_OF_TM >= FIRST_YEAR &&
           typed.tm_year + YEAR_OF_TM <= LAST_YEAR;
}

static bool parse_calendar(const char *text, time_t *moment)
{
    static const char *const days[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%m"};
    static const char *const times[] = {"", " %R", " %T", "T%R", "T%T", " %T%z", "T%R%z", "T%T%z"};
    for (size_t i = 0; i < MT_COUNT(days) * MT_COUNT(times); i++) {
        char format[32];
        struct tm typed = {.tm_mday = 1};
        snprintf(format, sizeof format, "%s%s", days[i / MT_COUNT(times)],
                 times[i % MT_COUNT(times)]);
        const char *rest = strptime(text, format, &typed);
        size_t digits = strspn(text, "0123456789");
        if (rest && !*rest && digits == (format[2] == '%' ? strlen("YYYYMMDD") : strlen("YYYY")))
            return to_moment(typed, strstr(format, "%z"), moment);
    }
    return false;
}

mt_status mt_parse_date(const char *text, int64_t *epoch_ns)
{
    char copy[64];
    bool fits = (size_t)snprintf(copy, sizeof copy, "%s", text) < sizeof copy;
    const char *typed = mt_text_trim(copy);
    time_t moment = time(NULL);
    if (!fits || !(parse_day_word(typed, &moment) || parse_age(typed, &moment) ||
                   parse_calendar(typed, &moment)))
        return mt_fail(MT_ERR_INVALID,
                       "'%s' is not a date with the year first, such as 2026-03-31, nor an age, "
                       "such as 7d",
                       text);
    *epoch_ns = moment > 0 ? moment * MT_NS_PER_SECOND : 0;
    return MT_OK;
}
