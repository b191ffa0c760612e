#include "runtime/helper/log/program.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

static const struct {
    const char *interpreter, *script;
} patterns[] = {{"python*", "*.py"}, {"pypy*", "*.py"}, {"julia*", "*.jl"}, {"R", "*.[Rr]"}};

static bool is_script_of(const char *program, const char *argument)
{
    for (size_t i = 0; i < MT_COUNT(patterns); i++)
        if (!fnmatch(patterns[i].interpreter, program, 0) &&
            !fnmatch(patterns[i].script, argument, 0))
            return !strpbrk(argument, "\n;("); /* not the code that follows -c */
    return false;
}

/* As in "python3 -m solver". mpi4py's own module only runs what follows it. */
static bool is_module_of(const char *program, const char *before, const char *argument)
{
    return !fnmatch("python*", program, 0) && !strcmp(before, "-m") &&
           strcmp(argument, "mpi4py") != 0 && strcmp(argument, "mpi4py.futures") != 0;
}

void mt_program_name(pid_t process, char *name, size_t size)
{
    char words[8192];
    snprintf(words, sizeof words, "/proc/%d/cmdline", process);
    int file = open(words, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, words, sizeof words - 1);
    if (file >= 0)
        close(file);
    words[length > 0 ? length : 0] = '\0';
    const char *program = basename(words);
    snprintf(name, size, "%.60s", program);
    for (const char *before = words, *word; (word = before + strlen(before) + 1) < words + length;
         before = word)
        if (is_script_of(program, word) || is_module_of(program, before, word)) {
            snprintf(name, size, "%.60s %.60s", program, basename(word));
            return;
        }
}
