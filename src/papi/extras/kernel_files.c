#include "papi/extras/kernel_files.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static bool read_text(char text[MT_KERNEL_TEXT_SIZE],
                                                            const char *format, va_list arguments)
{
    char path[PATH_MAX];
    vsnprintf(path, sizeof path, format, arguments);
    text[0] = '\0';
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    text[fread(text, 1, MT_KERNEL_TEXT_SIZE - 1, file)] = '\0';
    fclose(file);
    return true;
}

bool mt_kernel_text(char text[MT_KERNEL_TEXT_SIZE], const char *path, ...)
{
    va_list arguments;
    va_start(arguments, path);
    bool found = read_text(text, path, arguments);
    va_end(arguments);
    return found;
}

long long mt_kernel_number(const char *path, ...)
{
    char text[MT_KERNEL_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, path);
    read_text(text, path, arguments);
    va_end(arguments);
    return strtoll(text, NULL, 10);
}

int mt_kernel_cpu_count(const char *path, ...)
{
    char text[MT_KERNEL_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, path);
    read_text(text, path, arguments);
    va_end(arguments);
    int count = 0;
    for (char *word = text; isxdigit((unsigned char)*word); word += *word == ',')
        count += __builtin_popcountl(strtoul(word, &word, 16));
    return count;
}

const char *mt_kernel_field(const char *text, const char *key)
{
    for (const char *match = text; (match = strstr(match, key)); match++) {
        const char *colon = match + strlen(key);
        colon += strspn(colon, " \t");
        if (*colon == ':' && (match == text || isspace((unsigned char)match[-1])))
            return colon + 1 + strspn(colon + 1, " \t");
    }
    return "";
}
