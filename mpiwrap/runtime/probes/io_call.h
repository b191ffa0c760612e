/* Counts one call on a descriptor. All of it keeps errno, and is safe in a signal handler. */
#ifndef MT_RUNTIME_PROBES_IO_CALL_H
#define MT_RUNTIME_PROBES_IO_CALL_H

#include "runtime/probes/files.h"
#include "runtime/probes/io_time.h"

typedef struct {
    uintptr_t stack_pointer, address;
} mt_io_caller;

/* In a wrapper. */
#define MT_IO_CALLER                                                                               \
    ((mt_io_caller){(uintptr_t)__builtin_dwarf_cfa(), (uintptr_t)__builtin_return_address(0)})

typedef struct {
    mt_io_clock *clock; /* NULL unless the thread's time is I/O */
    mt_file *file;
    uint64_t start; /* 0 unless the call is the application's, and timed */
    bool is_tools;
} mt_io_call;

typedef struct {
    uintptr_t start, bytes;
} mt_code_range;

/* Calls from the first are the tool's, and those from the second never MPI's. */
extern mt_code_range mt_io_own_code, mt_io_program_code;

/* NULL unless the thread is recorded, and outside MPI and the tool. */
mt_io_clock *mt_io_clock_for(mt_io_caller caller);

mt_io_call mt_io_begin(int descriptor, mt_io_caller caller);
void mt_io_end(const mt_io_call *call);

/* After the end, with what the call returned. */
void mt_io_count_read(const mt_io_call *call, ssize_t bytes);
void mt_io_count_write(const mt_io_call *call, ssize_t bytes);
void mt_io_count_sync(const mt_io_call *call, int result);

/* `descriptor` is negative if the call failed. */
mt_io_call mt_io_begin_open(mt_io_caller caller);
void mt_io_end_open(const mt_io_call *call, int descriptor, bool is_folder);

/* All the bytes that wrappers saw in the wall time: sockets', MPI's and the tool's too. */
extern _Atomic uint64_t mt_io_seen_read, mt_io_seen_written;

#endif
