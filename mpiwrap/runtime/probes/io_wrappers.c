#include "runtime/probes/io_wrappers.h"

#include <aio.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "base/array.h"
#include "runtime/passes_on.h"
#include "runtime/probes/io_call.h"

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier) */

/* Each function, by its kind and its parameters' types. */
#define FUNCTIONS(X)                                                                               \
    X(READ, read, int, void *, size_t)                                                             \
    X(READ, __read_chk, int, void *, size_t, size_t)                                               \
    X(READ, pread, int, void *, size_t, off_t)                                                     \
    X(READ, pread64, int, void *, size_t, off_t)                                                   \
    X(READ, __pread_chk, int, void *, size_t, off_t, size_t)                                       \
    X(READ, __pread64_chk, int, void *, size_t, off_t, size_t)                                     \
    X(READ, readv, int, void *, int)                                                               \
    X(READ, preadv, int, void *, int, off_t)                                                       \
    X(READ, preadv64, int, void *, int, off_t)                                                     \
    X(READ, preadv2, int, void *, int, off_t, int)                                                 \
    X(READ, preadv64v2, int, void *, int, off_t, int)                                              \
    X(WRITE, write, int, void *, size_t)                                                           \
    X(WRITE, pwrite, int, void *, size_t, off_t)                                                   \
    X(WRITE, pwrite64, int, void *, size_t, off_t)                                                 \
    X(WRITE, writev, int, void *, int)                                                             \
    X(WRITE, pwritev, int, void *, int, off_t)                                                     \
    X(WRITE, pwritev64, int, void *, int, off_t)                                                   \
    X(WRITE, pwritev2, int, void *, int, off_t, int)                                               \
    X(WRITE, pwritev64v2, int, void *, int, off_t, int)                                            \
    X(SEND, sendfile, int, int, void *, size_t)                                                    \
    X(SEND, sendfile64, int, int, void *, size_t)                                                  \
    X(COPY, copy_file_range, int, void *, int, void *, size_t, unsigned)                           \
    X(AIO_RETURN, aio_return, struct aiocb *)                                                      \
    X(AIO_RETURN, aio_return64, struct aiocb *)                                                    \
    X(SYNC, fsync, int)                                                                            \
    X(SYNC, fdatasync, int)                                                                        \
    X(SYNC, sync_file_range, int, off_t, off_t, unsigned)                                          \
    X(RESIZE, ftruncate, int, off_t)                                                               \
    X(RESIZE, ftruncate64, int, off_t)                                                             \
    X(RESIZE, fallocate, int, int, off_t, off_t)                                                   \
    X(RESIZE, fallocate64, int, int, off_t, off_t)                                                 \
    X(RESIZE, posix_fallocate, int, off_t, off_t)                                                  \
    X(RESIZE, posix_fallocate64, int, off_t, off_t)                                                \
    X(OPEN, open, char *, int, mode_t)                                                             \
    X(OPEN, open64, char *, int, mode_t)                                                           \
    X(OPEN, __open_2, char *, int)                                                                 \
    X(OPEN, __open64_2, char *, int)                                                               \
    X(OPEN_AT, openat, int, char *, int, mode_t)                                                   \
    X(OPEN_AT, openat64, int, char *, int, mode_t)                                                 \
    X(OPEN_AT, __openat_2, int, char *, int)                                                       \
    X(OPEN_AT, __openat64_2, int, char *, int)                                                     \
    X(CREATE, creat, char *, mode_t)                                                               \
    X(CREATE, creat64, char *, mode_t)                                                             \
    X(CREATE, mkstemp, char *)                                                                     \
    X(CREATE, mkstemp64, char *)                                                                   \
    X(CREATE, mkstemps, char *, int)                                                               \
    X(CREATE, mkstemps64, char *, int)                                                             \
    X(CREATE, mkostemp, char *, int)                                                               \
    X(CREATE, mkostemp64, char *, int)                                                             \
    X(CREATE, mkostemps, char *, int, int)                                                         \
    X(CREATE, mkostemps64, char *, int, int)                                                       \
    X(OPEN_STREAM, fopen, char *, char *)                                                          \
    X(OPEN_STREAM, fopen64, char *, char *)                                                        \
    X(REOPEN_STREAM, freopen, char *, char *, FILE *)                                              \
    X(REOPEN_STREAM, freopen64, char *, char *, FILE *)                                            \
    X(CLOSE, close, int)                                                                           \
    X(CLOSE_STREAM, fclose, FILE *)                                                                \
    X(CLOSE_STREAM, pclose, FILE *)                                                                \
    X(CLOSE_RANGE, close_range, unsigned, unsigned, int)                                           \
    X(CLOSE_FROM, closefrom, int)                                                                  \
    X(DUPLICATE, dup, int)                                                                         \
    X(DUPLICATE, dup2, int, int)                                                                   \
    X(DUPLICATE, dup3, int, int, int)                                                              \
    X(JUMP, longjmp, void *, int)                                                                  \
    X(JUMP, _longjmp, void *, int)                                                                 \
    X(JUMP, siglongjmp, void *, int)                                                               \
    X(JUMP, __longjmp_chk, void *, int)

/* The parameters are called a, b, c and so on. */
#define BY_COUNT(a, b, c, d, e, f, chosen, ...) chosen
#define PARAMETERS(...) BY_COUNT(__VA_ARGS__, SIX, FIVE, FOUR, THREE, TWO, ONE, )(__VA_ARGS__)
#define ONE(A) A a
#define TWO(A, B) A a, B b
#define THREE(A, B, C) A a, B b, C c
#define FOUR(A, B, C, D) A a, B b, C c, D d
#define FIVE(A, B, C, D, E) A a, B b, C c, D d, E e
#define SIX(A, B, C, D, E, F) A a, B b, C c, D d, E e, F f
#define ARGUMENTS(...)                                                                             \
    BY_COUNT(__VA_ARGS__, (a, b, c, d, e, f), (a, b, c, d, e), (a, b, c, d), (a, b, c), (a, b),    \
             (a), )

#define WRAPPER(result, name, ...)                                                                 \
    static result (*next_##name)(__VA_ARGS__);                                                     \
    MT_PASSES_ON_IO static result wrap_##name(PARAMETERS(__VA_ARGS__))
#define NEXT(name, ...) next_##name ARGUMENTS(__VA_ARGS__)

#define ON_DESCRIPTOR(type, afterwards, name, ...)                                                 \
    WRAPPER(type, name, __VA_ARGS__)                                                               \
    {                                                                                              \
        mt_io_call call = mt_io_begin(a, MT_IO_CALLER);                                            \
        type result = NEXT(name, __VA_ARGS__);                                                     \
        mt_io_end(&call);                                                                          \
        afterwards;                                                                                \
        return result;                                                                             \
    }
#define READ(...) ON_DESCRIPTOR(ssize_t, mt_io_count_read(&call, result), __VA_ARGS__)
#define WRITE(...) ON_DESCRIPTOR(ssize_t, mt_io_count_write(&call, result), __VA_ARGS__)
#define SYNC(...) ON_DESCRIPTOR(int, mt_io_count_sync(&call, result), __VA_ARGS__)
#define RESIZE(...) ON_DESCRIPTOR(int, , __VA_ARGS__)
#define CLOSE(...) ON_DESCRIPTOR(int, forget(a), __VA_ARGS__)

/* The time goes to the target, unless that is no file. */
#define BETWEEN(source, target, name, ...)                                                         \
    WRAPPER(ssize_t, name, __VA_ARGS__)                                                            \
    {                                                                                              \
        mt_io_call from = mt_io_begin(source, MT_IO_CALLER);                                       \
        mt_io_call to = mt_io_begin(target, MT_IO_CALLER);                                         \
        ssize_t result = NEXT(name, __VA_ARGS__);                                                  \
        mt_io_end(to.file ? &to : &from);                                                          \
        mt_io_count_read(&from, result);                                                           \
        mt_io_count_write(&to, result);                                                            \
        return result;                                                                             \
    }
#define SEND(...) BETWEEN(b, a, __VA_ARGS__)
#define COPY(...) BETWEEN(a, c, __VA_ARGS__)

/* The C library's threads do the work, and note in the request what it was. */
#define AIO_RETURN(name, ...)                                                                      \
    WRAPPER(ssize_t, name, __VA_ARGS__)                                                            \
    {                                                                                              \
        mt_io_call call = mt_io_begin(a->aio_fildes, MT_IO_CALLER);                                \
        ssize_t result = NEXT(name, __VA_ARGS__);                                                  \
        mt_io_end(&call);                                                                          \
        if (a->aio_lio_opcode == LIO_READ)                                                         \
            mt_io_count_read(&call, result);                                                       \
        if (a->aio_lio_opcode == LIO_WRITE)                                                        \
            mt_io_count_write(&call, result);                                                      \
        return result;                                                                             \
    }

/* ppc64le needs to know that a function takes variable arguments. */
#define OPENING(type, next_type, descriptor, flags, name, ...)                                     \
    WRAPPER(type, name, __VA_ARGS__)                                                               \
    {                                                                                              \
        mt_io_call call = mt_io_begin_open(MT_IO_CALLER);                                          \
        type result = ((type(*) next_type)(void *)next_##name)ARGUMENTS(__VA_ARGS__);              \
        mt_io_end_open(&call, descriptor, is_for_folder(flags));                                   \
        return result;                                                                             \
    }
#define OPEN(...) OPENING(int, (char *, int, ...), result, b, __VA_ARGS__)
#define OPEN_AT(...) OPENING(int, (int, char *, int, ...), result, c, __VA_ARGS__)
#define CREATE(name, ...) OPENING(int, (__VA_ARGS__), result, 0, name, __VA_ARGS__)
#define OPEN_STREAM(...) OPENING(FILE *, (char *, char *), descriptor_of(result), 0, __VA_ARGS__)

#define AFTER(type, before, afterwards, name, ...)                                                 \
    WRAPPER(type, name, __VA_ARGS__)                                                               \
    {                                                                                              \
        before;                                                                                    \
        type result = NEXT(name, __VA_ARGS__);                                                     \
        afterwards;                                                                                \
        return result;                                                                             \
    }
/* These two flush the stream, which is timed by itself. */
#define CLOSE_STREAM(...) AFTER(int, int old = descriptor_of(a), forget(old), __VA_ARGS__)
#define REOPEN_STREAM(...)                                                                         \
    AFTER(FILE *, int old = descriptor_of(c), reopened(old, result, MT_IO_CALLER), __VA_ARGS__)
#define CLOSE_RANGE(...) AFTER(int, , mt_files_forget(a, b), __VA_ARGS__)
#define DUPLICATE(...) AFTER(int, , forget(result), __VA_ARGS__)

#define BEFORE(before, name, ...)                                                                  \
    WRAPPER(void, name, __VA_ARGS__)                                                               \
    {                                                                                              \
        before;                                                                                    \
        NEXT(name, __VA_ARGS__);                                                                   \
    }
#define CLOSE_FROM(...) BEFORE(mt_files_forget(a < 0 ? 0 : (unsigned)a, UINT_MAX), __VA_ARGS__)
#define JUMP(...) BEFORE(mt_io_clock_abandon(), __VA_ARGS__)

static void forget(int descriptor)
{
    mt_files_forget((unsigned)descriptor, (unsigned)descriptor);
}

/* Unlike fileno, it keeps errno. */
static int descriptor_of(const FILE *stream)
{
    return stream ? stream->_fileno : -1;
}

static bool is_for_folder(int flags)
{
    return flags & O_PATH || (flags & O_TMPFILE) == O_DIRECTORY;
}

static void reopened(int old, const FILE *stream, mt_io_caller caller)
{
    forget(old);
    mt_io_call call = mt_io_begin_open(caller);
    mt_io_end_open(&call, descriptor_of(stream), false);
}

static int (*next_sched_yield)(void);

MT_PASSES_ON static int wrap_sched_yield(void)
{
    mt_io_caller caller = MT_IO_CALLER;
    mt_io_clock *clock = mt_io_clock_for(caller);
    if (!clock)
        return next_sched_yield();
    mt_io_clock_yield(clock, caller.stack_pointer, caller.address);
    int result = next_sched_yield();
    mt_io_clock_resume(clock);
    return result;
}

#define DEFINE(kind, ...) kind(__VA_ARGS__)
FUNCTIONS(DEFINE)

typedef struct {
    const char *name;
    void *wrapper, **next;
} wrapped;

#define LIST(kind, name, ...) {#name, (void *)wrap_##name, (void **)&next_##name},
static wrapped functions[] = {FUNCTIONS(LIST) LIST(, sched_yield, )};

/* NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier) */

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void mt_io_wrappers_find_targets(const mt_module *module)
{
    if (!*module->path)
        qsort(functions, MT_COUNT(functions), sizeof *functions, compare_names);
    for (wrapped *each = functions; each < functions + MT_COUNT(functions); each++)
        if (!*each->next)
            *each->next = mt_module_function(module, each->name);
}

/* A slot that is bound to another definition stays so. */
static void *choose(const mt_import *import, void *unused)
{
    (void)unused;
    bool is_cxx = import->name[0] == '_' && import->name[1] == 'Z';
    const wrapped *found = is_cxx ? NULL
                                  : bsearch(&import->name, functions, MT_COUNT(functions),
                                            sizeof *functions, compare_names);
    return found && *found->next && (import->is_unbound || import->address == *found->next)
               ? found->wrapper
               : import->address;
}

/* A tool that stands in for one of the functions may do its work by another. */
static bool defines_some(const mt_module *module)
{
    for (const wrapped *each = functions; each < functions + MT_COUNT(functions); each++)
        if (mt_module_function(module, each->name))
            return true;
    return false;
}

void mt_io_wrappers_install(const mt_module *module)
{
    if (!defines_some(module))
        mt_module_rebind(module, choose, NULL);
}
