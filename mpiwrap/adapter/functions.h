/* The generated table of the C functions that this adapter's mpi.h declares. */
#ifndef MT_ADAPTER_FUNCTIONS_H
#define MT_ADAPTER_FUNCTIONS_H

#pragma GCC visibility push(hidden)

typedef struct {
    const char *name;
    void *wrapper; /* NULL if it is to be written by hand, and is not */
    void **next;   /* behind MT_NEXT; at first the library's, or NULL if that lacks it */
    /* Set at the first call. */
    void *in_library, *usual_next;
} mt_function;

/* Sorted by name. */
extern mt_function mt_functions[];
extern const unsigned mt_function_count;

#pragma GCC visibility pop

#define MT_FUNCTION_SYMBOLS(function)                                                              \
    void mt_wrapper_##function(void) __asm__(#function)                                            \
        __attribute__((weak, visibility("hidden")));                                               \
    __attribute__((visibility("hidden"))) void *mt_next_##function = P##function;

#define MT_FUNCTION_ROW(function)                                                                  \
    {                                                                                              \
        .name = #function, .wrapper = mt_wrapper_##function, .next = &mt_next_##function           \
    }

#endif
