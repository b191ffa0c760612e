/* The libraries in which threads wait, by their files' names. */
#ifndef MT_TRACE_LIBRARY_H
#define MT_TRACE_LIBRARY_H

#include <string.h>

typedef enum {
    MT_LIBRARY_OTHER,
    MT_LIBRARY_SYSTEM, /* C's, C++'s and Fortran's own */
    MT_LIBRARY_OPENMP,
    MT_LIBRARY_GPU,
    MT_LIBRARY_BLAS, /* OpenBLAS, which has a pool of threads of its own */
} mt_library_kind;

/* The name may go on with a version, or with the hash that Python's wheels add. */
static inline mt_library_kind mt_library_kind_of(const char *path)
{
    static const struct {
        const char *name;
        mt_library_kind kind;
    } known[] = {
        {"libc", MT_LIBRARY_SYSTEM},        {"libpthread", MT_LIBRARY_SYSTEM},
        {"libm", MT_LIBRARY_SYSTEM},        {"librt", MT_LIBRARY_SYSTEM},
        {"ld", MT_LIBRARY_SYSTEM},          {"[vdso]", MT_LIBRARY_SYSTEM},
        {"linux-vdso", MT_LIBRARY_SYSTEM},  {"libstdc++", MT_LIBRARY_SYSTEM},
        {"libc++", MT_LIBRARY_SYSTEM},      {"libgfortran", MT_LIBRARY_SYSTEM},
        {"libquadmath", MT_LIBRARY_SYSTEM}, {"libgomp", MT_LIBRARY_OPENMP},
        {"libomp", MT_LIBRARY_OPENMP},      {"libiomp", MT_LIBRARY_OPENMP},
        {"libnvomp", MT_LIBRARY_OPENMP},    {"libcraymp", MT_LIBRARY_OPENMP},
        {"libcuda", MT_LIBRARY_GPU},        {"libcudart", MT_LIBRARY_GPU},
        {"libnccl", MT_LIBRARY_GPU},        {"libamdhip", MT_LIBRARY_GPU},
        {"libhsa-runtime", MT_LIBRARY_GPU}, {"libhsakmt", MT_LIBRARY_GPU},
        {"librccl", MT_LIBRARY_GPU},
    };
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        size_t length = strlen(known[i].name);
        if (!strncmp(name, known[i].name, length) && strchr(".-0123456789", name[length]))
            return known[i].kind;
    }
    return strstr(name, "openblas") ? MT_LIBRARY_BLAS : MT_LIBRARY_OTHER;
}

#endif
