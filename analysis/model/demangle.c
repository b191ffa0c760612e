#include "model/demangle.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Past this, the deepest template arguments give way to "...". */
enum { READABLE_LENGTH = 100, DEEPEST_TEMPLATE = 3 };

/* Of the C++ ABI, which has no C header. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static bool begins(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static void cut_out(char *from, const char *to)
{
    memmove(from, to, strlen(to) + 1);
}

/* The length of "operator<<" or "operator()", whose signs are no brackets; else 0. */
static size_t operator_length(const char *name, const char *at)
{
    const size_t word = strlen("operator");
    if (!begins(at, "operator") || (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    if (at[word] == ' ')
        return word + strcspn(at + word, "(");
    /* The longer first. A template's arguments follow without a space, unless that gave "<<". */
    static const char *const signs[] = {"<<=", ">>=", "<=>", "->*", "()", "[]", "<<",
                                        ">>",  "->",  "++",  "--",  "&&", "||"};
    const char *sign = at + word;
    size_t length = *sign && strchr("<>=!+-*/%&|^~,", *sign) ? 1 + (sign[1] == '=') : 0;
    for (size_t i = sizeof signs / sizeof *signs; i-- > 0;)
        length = begins(sign, signs[i]) ? strlen(signs[i]) : length;
    return length ? word + length + begins(sign + length, " <") : 0;
}

/* Just after the bracket that closes the one at `at`. */
static char *group_end(const char *name, char *at)
{
    int depth = 0;
    do {
        size_t skipped = operator_length(name, at);
        if (!skipped)
            depth += !!strchr("<({[", *at) - !!strchr(">)}]", *at);
        at += skipped ? skipped : 1;
    } while (*at && depth > 0);
    return at;
}

static char *after_qualifiers(char *at)
{
    static const char *const words[] = {" const", " volatile", " &&", " &"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (begins(at, words[i]))
            at += strlen(words[i]);
    return at;
}

/* "void ns::f<int>(int) const::{lambda(int)#1}::operator()(int)" becomes "ns::f<int>::lambda". */
static void drop_signature(char *name)
{
    for (char *at = name; *at;) {
        size_t skipped = operator_length(name, at);
        if (skipped) {
            at += skipped;
        } else if (*at == '(' || *at == '[') {
            cut_out(at, after_qualifiers(group_end(name, at)));
        } else if (begins(at, "{lambda(")) {
            char *end = group_end(name, at);
            at = mempcpy(at, "lambda", strlen("lambda"));
            cut_out(at, begins(end, "::operator()") ? end + strlen("::operator()") : end);
        } else if (*at == ' ') {
            cut_out(name, at + 1);
            at = name;
        } else {
            at = *at == '<' || *at == '{' ? group_end(name, at) : at + 1;
        }
    }
}

/* "f::$_0::operator()" */
static void name_clang_lambdas(char *name)
{
    static const char call[] = "::operator()";
    for (char *at = name; (at = strstr(at, "$_")); at++) {
        char *end = at + 2 + strspn(at + 2, "0123456789");
        if (begins(end, call))
            cut_out(mempcpy(at, "lambda", strlen("lambda")), end + strlen(call));
    }
}

static void shorten_templates(char *name, int kept_depth)
{
    int depth = 0;
    for (char *at = name; *at;) {
        size_t skipped = operator_length(name, at);
        if (!skipped && *at == '<' && depth == kept_depth) {
            char *end = group_end(name, at);
            if (end - at > (long)strlen("<...>"))
                cut_out(mempcpy(at, "<...>", strlen("<...>")), end);
            at = group_end(name, at);
            continue;
        }
        depth += skipped ? 0 : (*at == '<') - (*at == '>');
        at += skipped ? skipped : 1;
    }
}

static bool from_cxx(const char *symbol, char *name)
{
    static const char unnamed[] = "(anonymous namespace)::";
    char *plain = begins(symbol, "_Z") ? strndup(symbol, strcspn(symbol, ".@")) : NULL;
    char *text = plain ? __cxa_demangle(plain, NULL, NULL, NULL) : NULL;
    free(plain);
    if (!text)
        return false;
    for (char *at; (at = strstr(text, unnamed));)
        cut_out(at, at + strlen(unnamed));
    drop_signature(text);
    name_clang_lambdas(text);
    for (int depth = DEEPEST_TEMPLATE; depth >= 0 && strlen(text) > READABLE_LENGTH; depth--)
        shorten_templates(text, depth);
    snprintf(name, MT_NAME_SIZE, "%s", *text ? text : symbol);
    free(text);
    return true;
}

/* __MODULE_MOD_NAME, or __MODULE.SUBMODULE_MOD_NAME. */
static bool from_gfortran(const char *symbol, char *name)
{
    const char *mark = begins(symbol, "__") ? strstr(symbol + 2, "_MOD_") : NULL;
    if (!mark)
        return false;
    const char *module = symbol + 2, *procedure = mark + strlen("_MOD_");
    const char *dot = memchr(module, '.', (size_t)(mark - module));
    snprintf(name, MT_NAME_SIZE, "%.*s::%.*s", (int)((dot ? dot : mark) - module), module,
             (int)strcspn(procedure, ".@"), procedure);
    return true;
}

/* _QMmoduleFhostPname: capitals part the names. */
static bool from_flang(const char *symbol, char *name)
{
    if (!begins(symbol, "_Q") || !symbol[2] || !strchr("MFP", symbol[2]))
        return false;
    char *end = name;
    for (const char *at = symbol + 2; *at && *at != '.' && end < name + MT_NAME_SIZE - 3; at++)
        if (!isupper((unsigned char)*at))
            *end++ = *at;
        else if (end > name && end[-1] != ':')
            end = mempcpy(end, "::", 2);
    *end = '\0';
    return end > name;
}

static void part_at(char *name, const char *mark)
{
    char *at = strstr(name, mark);
    if (at)
        cut_out(mempcpy(at, "::", 2), at + strlen(mark));
}

/* NAME_ of any compiler, Intel's MODULE_mp_HOST_IP_NAME_ and Cray's NAME$MODULE_. */
static void from_underscored(char *name, mt_spelling spelling)
{
    size_t length = strlen(name);
    if (length < 2 || !islower((unsigned char)*name) || name[length - 1] != '_' ||
        name[length - 2] == '_')
        return;
    name[length - 1] = '\0';
    if (spelling == MT_SPELT_BY_GFORTRAN)
        return;
    part_at(name, "_mp_");
    part_at(name, "_IP_");
    const char *module = strrchr(name, '$');
    if (module) {
        char turned[MT_NAME_SIZE];
        snprintf(turned, sizeof turned, "%.200s::%.*s", module + 1, (int)strcspn(name, "$"), name);
        memcpy(name, turned, sizeof turned);
    }
}

bool mt_is_qualified(const char *symbol)
{
    return begins(symbol, "_Z") || begins(symbol, "_QM") || strstr(symbol, "_MOD_");
}

void mt_demangle(const char *symbol, mt_spelling spelling, char name[MT_NAME_SIZE])
{
    if (from_cxx(symbol, name) || from_gfortran(symbol, name) || from_flang(symbol, name))
        return;
    if (begins(symbol, "__GI_") && symbol[strlen("__GI_")]) /* glibc's alias for its own calls */
        symbol += strlen("__GI_");
    int length = *symbol ? (int)strcspn(symbol + 1, ".@") + 1 : 0;
    snprintf(name, MT_NAME_SIZE, "%.*s", length, symbol);
    if (!strcmp(name, "MAIN__") || !strcmp(name, "MAIN_") || !strcmp(name, "_QQmain"))
        snprintf(name, MT_NAME_SIZE, "MAIN");
    else if (!strcmp(name, ".omp_outlined"))
        snprintf(name, MT_NAME_SIZE, "[OpenMP region]");
    else if (spelling != MT_SPELT_IN_SOURCE)
        from_underscored(name, spelling);
}
