#include "base/quantity.h"

#include <locale.h>
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

typedef struct {
    const char *name;
    double factor;
} unit;

static const unit size_units[] = {
    {"", 1},
    {"b", 1},
    {"k", 0x1p10},
    {"kib", 0x1p10},
    {"kb", 1e3},
    {"m", 0x1p20},
    {"mib", 0x1p20},
    {"mb", 1e6},
    {"g", 0x1p30},
    {"gib", 0x1p30},
    {"gb", 1e9},
    {"t", 0x1p40},
    {"tib", 0x1p40},
    {"tb", 1e12},
    {"ki", 0x1p10},
    {"mi", 0x1p20},
    {"gi", 0x1p30},
    {"ti", 0x1p40},
    {0},
};

/* Both the micro sign and the Greek letter mu are in use. */
static const unit time_units[] = {
    {"ns", 1},     {"us", 1e3}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"usec", 1e3}, {"ms", 1e6},
    {"msec", 1e6}, {"s", 1e9},  {"sec", 1e9},     {"min", 60e9},    {"h", 3600e9}, {0},
};

static const unit rate_units[] = {{"", 1e3},  {"hz", 1e3},  {"/s", 1e3},
                                  {"k", 1e6}, {"khz", 1e6}, {0}};

static mt_status parse(const char *text, const unit *units, const char *kind, int64_t *value)
{
    char copy[64], *rest;
    size_t length = (size_t)snprintf(copy, sizeof copy, "%s", text);
    char *number = mt_text_trim(copy);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double amount = strtod_l(number, &rest, plain);
    freelocale(plain);
    if (length >= sizeof copy || rest == number || !(amount >= 0))
        return mt_fail(MT_ERR_INVALID, "'%s' is not a %s", text, kind);
    rest = mt_text_trim(rest);
    while (units->name && strcasecmp(units->name, rest) != 0)
        units++;
    if (!units->name && (amount != 0 || *rest))
        return mt_fail(MT_ERR_INVALID, "'%s' is not a %s", text, kind);
    if (amount * units->factor >= 0x1p62)
        return mt_fail(MT_ERR_LIMIT, "'%s' is too large", text);
    *value = llround(amount * units->factor);
    return MT_OK;
}

mt_status mt_parse_bytes(const char *text, int64_t *bytes)
{
    return parse(text, size_units, "size, such as 500M or 1.5GiB", bytes);
}

mt_status mt_parse_ns(const char *text, int64_t *ns)
{
    return parse(text, time_units, "time with a unit, such as 10ms or 1.5s", ns);
}

mt_status mt_parse_millihertz(const char *text, int64_t *millihertz)
{
    return parse(text, rate_units, "rate, such as 100 or 1kHz", millihertz);
}

static mt_status join(const char *start, const char *rest, char path[PATH_MAX])
{
    if (strlen(start) + strlen(rest) >= PATH_MAX)
        return mt_fail(MT_ERR_LIMIT, "the name is too long");
    strcpy(stpcpy(path, start), rest);
    return MT_OK;
}

/* An empty `user` is the process's own. */
static mt_status join_to_home(const char *user, const char *rest, char path[PATH_MAX])
{
    enum { ENTRY_SIZE = 16384 };
    const char *home = getenv("HOME");
    if (!*user && home && *home)
        return join(home, rest, path);
    struct passwd entry, *found = NULL;
    char *texts = malloc(ENTRY_SIZE);
    if (!texts)
        return mt_fail_memory();
    if (*user)
        getpwnam_r(user, &entry, texts, ENTRY_SIZE, &found);
    else
        getpwuid_r(getuid(), &entry, texts, ENTRY_SIZE, &found);
    mt_status status =
        found ? join(found->pw_dir, rest, path)
              : mt_fail(MT_ERR_INVALID,
                        "'~%s' is no user's home directory; write './~%s' if that is the name",
                        user, user);
    free(texts);
    return status;
}

mt_status mt_parse_path(const char *text, char path[PATH_MAX])
{
    text += *text == '=';
    if (!*text)
        return mt_fail(MT_ERR_INVALID, "the name is empty");
    if (*text != '~')
        return join("", text, path);
    char user[LOGIN_NAME_MAX];
    const char *rest = strchrnul(text, '/');
    snprintf(user, sizeof user, "%.*s", (int)(rest - text - 1), text + 1);
    return join_to_home(user, rest, path);
}
