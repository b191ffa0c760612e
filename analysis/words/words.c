#include "words/words.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Three digits and the unit that suits them. Each unit is 1000 of the one before. */
static mt_short_text scaled(double value, const char *const *units)
{
    mt_short_text word = {"-"};
    if (!(value >= 0))
        return word;
    const char *const *unit = units;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= 1000;
    int decimals = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    snprintf(word.text, sizeof word.text, "%.*f %s", decimals, fmin(value, 1e20), *unit);
    return word;
}

mt_short_text mt_words_ns(double ns)
{
    const double hour_ns = 3600e9;
    if (ns >= hour_ns) {
        mt_short_text word;
        snprintf(word.text, sizeof word.text, "%.*f h", ns < 100 * hour_ns,
                 fmin(ns / hour_ns, 1e20));
        return word;
    }
    return ns == 0 ? (mt_short_text){"0 s"}
                   : scaled(ns, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

mt_short_text mt_words_bytes(double bytes)
{
    return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", "PB", NULL});
}

mt_short_text mt_words_count(double count)
{
    if (!(count >= 0 && count < 999999.5))
        return scaled(count, (const char *const[]){"", "k", "M", "G", "T", "P", NULL});
    mt_short_text word;
    int whole = (int)lround(count);
    if (whole >= 1000)
        snprintf(word.text, sizeof word.text, "%d,%03d", whole / 1000, whole % 1000);
    else
        snprintf(word.text, sizeof word.text, "%.3g", count);
    return word;
}

mt_short_text mt_words_percent(double ratio)
{
    mt_short_text word = {"-"};
    if (ratio > 0 && ratio < 0.0005)
        return (mt_short_text){"<0.1%"};
    if (ratio >= 0 && isfinite(ratio))
        snprintf(word.text, sizeof word.text, "%.*f%%", ratio > 0 && ratio < 0.0995,
                 fmin(100 * ratio, 1e20));
    return word;
}

mt_phrase mt_words_site(const mt_job *job, int32_t site)
{
    mt_phrase phrase = {""};
    char place[MT_PLACE_TEXT_SIZE];
    if (site >= 0)
        snprintf(phrase.text, sizeof phrase.text, "%.80s in %s",
                 job->functions.rows[job->sites.rows[site].function].name,
                 mt_place_text(&job->sites.rows[site].place, place));
    return phrase;
}

mt_phrase mt_words_place(const mt_job *job, int32_t site)
{
    mt_phrase phrase = {""};
    if (site >= 0)
        mt_place_text(&job->sites.rows[site].place, phrase.text);
    return phrase;
}

/* sigabbrev_np needs glibc 2.32. */
mt_short_text mt_words_signal(int signal)
{
#define NAMED(signal) [signal] = #signal
    static const char *const names[] = {
        NAMED(SIGHUP),  NAMED(SIGINT),  NAMED(SIGQUIT), NAMED(SIGILL),  NAMED(SIGTRAP),
        NAMED(SIGABRT), NAMED(SIGBUS),  NAMED(SIGFPE),  NAMED(SIGKILL), NAMED(SIGUSR1),
        NAMED(SIGSEGV), NAMED(SIGUSR2), NAMED(SIGPIPE), NAMED(SIGALRM), NAMED(SIGTERM),
        NAMED(SIGXCPU), NAMED(SIGXFSZ), NAMED(SIGSYS)};
#undef NAMED
    mt_short_text name;
    if ((unsigned)signal < MT_COUNT(names) && names[signal])
        snprintf(name.text, sizeof name.text, "%s", names[signal]);
    else
        snprintf(name.text, sizeof name.text, "signal %d", signal);
    return name;
}

const char *mt_words_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
