#include "runtime/run/secrets.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "runtime/run/secret_names.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS
#define NAME_LETTERS ALPHANUMERIC "_-."
#define SPACES " \t\n"
#define QUOTES "\"'"
#define MASK "***"

enum { LONGEST_SETTING = 3, SHORTEST_TOKEN = 16 };

typedef struct {
    const char *start;
    size_t length;
} span;

/* One argument. It may hold a whole command, a URL, JSON or a list of settings. */
typedef struct {
    const char *text;
    bool *hidden; /* for each of its bytes */
    bool may_hold_login;
} argument;

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static bool equals(span word, const char *text)
{
    return word.length == strlen(text) && !strncasecmp(word.start, text, word.length);
}

static const char *end_of(span word)
{
    return word.start + word.length;
}

static char letter_before(argument in, span word)
{
    return word.start > in.text ? word.start[-1] : '\0';
}

static void hide(argument in, span secret)
{
    memset(in.hidden + (secret.start - in.text), true, secret.length);
}

/* A small number, as in --pass 2, is a setting whatever its name. */
static void hide_value(argument in, span value)
{
    if (value.length > LONGEST_SETTING || strspn(value.start, DIGITS ".") < value.length)
        hide(in, value);
}

/* What is between the quotes at `start`, or else all up to one of `ends`. */
static span value_at(const char *start, const char *ends)
{
    if (!is_one_of(*start, QUOTES))
        return (span){start, strcspn(start, ends)};
    const char *end = start + 1;
    for (; *end && *end != *start; end++)
        end += *end == '\\' && end[1];
    return (span){start + 1, (size_t)(end - start - 1)};
}

/* Inside a list, a value ends with the sign that came before its name. */
static const char *ends_after(char before, char sign)
{
    if (!before)
        return "";
    if (is_one_of(before, QUOTES))
        return before == '"' ? "\"" : "'";
    if (sign == ':')
        return "\n" QUOTES;
    if (is_one_of(before, "?&"))
        return "&" SPACES;
    if (is_one_of(before, ";,"))
        return before == ';' ? ";" : ",";
    return is_one_of(before, SPACES) ? SPACES : "";
}

static bool names_secret(argument in, span name)
{
    bool is_in_query = is_one_of(letter_before(in, name), "?&");
    bool is_signature = equals(name, "sig") || equals(name, "signature") ||
                        equals(name, "X-Amz-Signature") || equals(name, "X-Goog-Signature");
    return (is_in_query && is_signature) || mt_name_is_secret(name.start, name.length);
}

/* name=value, Name: value, "name": "value" */
static void check_assignment(argument in, span name)
{
    char before = letter_before(in, name);
    const char *sign = end_of(name) + strspn(end_of(name), QUOTES " ");
    bool is_in_path = *sign == ':' && (before == '/' || is_one_of(sign[1], ":/"));
    bool is_directory = equals(name, "PWD") && !strncmp(sign, "=/", 2);
    if (is_one_of(*sign, "=:") && !is_in_path && !is_directory && names_secret(in, name))
        hide_value(in, value_at(sign + 1 + strspn(sign + 1, " "), ends_after(before, *sign)));
}

/* What follows the first colon of user:password. */
static void hide_password(argument in, span login)
{
    const char *colon = memchr(login.start, ':', login.length);
    if (colon)
        hide(in, (span){colon + 1, (size_t)(end_of(login) - colon - 1)});
}

static bool takes_secret(span name)
{
    return mt_name_is_secret(name.start, name.length) &&
           !mt_name_is_switch(name.start, name.length);
}

/* The word `value` comes after the word `name`. Another long option is no value. */
static void check_option(argument in, span name, span value)
{
    bool is_name = name.length && strspn(name.start, NAME_LETTERS) >= name.length;
    if (!is_name || !strncmp(value.start, "--", 2))
        return;
    if (equals(name, "-u") || equals(name, "--user") || equals(name, "--proxy-user"))
        hide_password(in, value);
    else if (equals(name, "Bearer") || (*name.start == '-' && takes_secret(name)))
        hide_value(in, value);
}

/* scheme://user:password@host, where the password may hold '@' and '/' unescaped, and the user of
 * a web address alone is a token. */
static void check_url(argument in, span scheme)
{
    if (strncmp(end_of(scheme), "://", 3) != 0)
        return;
    const char *start = end_of(scheme) + 3, *colon = start + strcspn(start, ":/" SPACES QUOTES);
    bool has_password = *colon == ':' && *start != '[' &&
                        (colon[1] == '/' || colon[1 + strspn(colon + 1, DIGITS)] != '/');
    size_t host_length = strcspn(start, "/" SPACES);
    const char *at = memrchr(start, '@', host_length);
    if (!at && has_password)
        at = memchr(start, '@', strcspn(start, scheme.start == in.text ? "" : SPACES));
    if (at && has_password && colon < at)
        hide_password(in, (span){start, (size_t)(at - start)});
    else if (at && (equals(scheme, "http") || equals(scheme, "https")))
        hide(in, (span){start, (size_t)(at - start)});
}

/* user:password@host, as database clients take it; image:tag@sha256:... is not that. */
static void check_login(argument in, span user)
{
    const char *colon = end_of(user);
    if (*colon != ':' || is_one_of(letter_before(in, user), "/:"))
        return;
    const char *at = memrchr(colon, '@', strcspn(colon, "/" SPACES));
    if (at && strncmp(at, "@sha256:", strlen("@sha256:")) != 0)
        hide_password(in, (span){colon, (size_t)(at - colon)});
}

/* Services mark their tokens with a prefix, so that they can be found; a random run follows. */
static void check_token(argument in, span word)
{
    static const char *const prefixes[] = {"ghp_", "gho_", "ghs_",  "github_pat_", "glpat-", "hf_",
                                           "sk-",  "AKIA", "xoxb-", "xoxp-",       "AIza",   "eyJ"};
    for (size_t i = 0; i < MT_COUNT(prefixes); i++) {
        if (strncmp(word.start, prefixes[i], strlen(prefixes[i])) != 0)
            continue;
        for (const char *run = word.start; run < end_of(word); run += strspn(run, ALPHANUMERIC) + 1)
            if (strspn(run, ALPHANUMERIC) >= SHORTEST_TOKEN &&
                strspn(run, LOWER) < SHORTEST_TOKEN) {
                hide(in, word);
                return;
            }
    }
}

static void check_inside(argument in)
{
    for (const char *at = in.text; *(at += strcspn(at, NAME_LETTERS));) {
        span name = {at, strspn(at, NAME_LETTERS)};
        at = end_of(name);
        check_assignment(in, name);
        if (in.may_hold_login) {
            check_url(in, name);
            check_login(in, name);
        }
        check_token(in, name);
        if (is_one_of(*at, SPACES))
            check_option(in, name, value_at(at + strspn(at, SPACES), SPACES));
    }
}

static span whole(const char *text)
{
    return (span){text, strlen(text)};
}

/* LAMMPS and its kin take a variable as -var NAME VALUE. */
static bool sets_secret(span option, span name)
{
    return (equals(option, "-var") || equals(option, "--var") || equals(option, "-v") ||
            equals(option, "--set")) &&
           strspn(name.start, NAME_LETTERS) == name.length && takes_secret(name);
}

static void find_secrets(const char *words, size_t size, bool *hidden)
{
    span last = whole(""), before_last = last;
    for (size_t at = 0; at < size; at += last.length + 1) {
        argument in = {words + at, hidden + at, strchr(words + at, '@') != NULL};
        check_option(in, last, whole(in.text));
        if (sets_secret(before_last, last))
            hide_value(in, whole(in.text));
        check_inside(in);
        before_last = last;
        last = whole(in.text);
    }
}

char *mt_secrets_hide(const char *words, size_t size)
{
    bool *hidden = calloc(size + 1, sizeof *hidden);
    char *text = hidden ? malloc(size * strlen(MASK) + 1) : NULL, *end = text;
    if (text) {
        find_secrets(words, size, hidden);
        for (size_t i = 0; i + 1 < size; i++) {
            if (!hidden[i])
                *end++ = (char)(words[i] ? words[i] : ' ');
            else if (i == 0 || !hidden[i - 1])
                end = stpcpy(end, MASK);
        }
        *end = '\0';
    }
    free(hidden);
    return text;
}
