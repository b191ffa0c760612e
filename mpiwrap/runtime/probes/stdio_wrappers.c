#include "runtime/probes/stdio_wrappers.h"

#include <stdio.h>

#include "runtime/passes_on.h"
#include "runtime/probes/io_call.h"

enum { OPERATIONS = 21 }; /* glibc's struct _IO_jump_t, in words */

static ssize_t (*next_read)(FILE *, void *, ssize_t), (*next_write)(FILE *, void *, ssize_t);
static int (*next_close)(FILE *);

MT_PASSES_ON_IO static ssize_t wrap_read(FILE *stream, void *buffer, ssize_t bytes)
{
    mt_io_call call = mt_io_begin(stream->_fileno, MT_IO_CALLER);
    ssize_t result = next_read(stream, buffer, bytes);
    mt_io_end(&call);
    mt_io_count_read(&call, result);
    return result;
}

MT_PASSES_ON_IO static ssize_t wrap_write(FILE *stream, void *buffer, ssize_t bytes)
{
    mt_io_call call = mt_io_begin(stream->_fileno, MT_IO_CALLER);
    ssize_t result = next_write(stream, buffer, bytes);
    mt_io_end(&call);
    mt_io_count_write(&call, result);
    return result;
}

MT_PASSES_ON_IO static int wrap_close(FILE *stream)
{
    int descriptor = stream->_fileno;
    mt_io_call call = mt_io_begin(descriptor, MT_IO_CALLER);
    int result = next_close(stream);
    mt_io_end(&call);
    mt_files_forget((unsigned)descriptor, (unsigned)descriptor);
    return result;
}

/* An operation is known by the function that it holds, so another layout does no harm. */
static void replace(const mt_module *libc, void **table, const char *name, void **next,
                    void *wrapper)
{
    void *function = mt_module_function(libc, name);
    if (!function || (*next && *next != function))
        return;
    *next = function;
    for (void **slot = table; slot < table + OPERATIONS; slot++)
        if (*slot == function)
            mt_module_store(libc, slot, wrapper);
}

static void replace_all(const mt_module *module, const char *table_name)
{
    void **table = mt_module_variable(module, table_name);
    if (!table)
        return;
    replace(module, table, "_IO_file_read", (void **)&next_read, (void *)wrap_read);
    replace(module, table, "_IO_file_write", (void **)&next_write, (void *)wrap_write);
    replace(module, table, "_IO_file_close", (void **)&next_close, (void *)wrap_close);
}

void mt_stdio_wrappers_install(const mt_module *module)
{
    replace_all(module, "_IO_file_jumps");
    replace_all(module, "_IO_wfile_jumps");
}
