/* Prints the row of mpiwrap/runtime/unwind/python_layouts.c for the Python whose headers it is
 * compiled with: cc $(python3-config --includes) python_layout.c && ./a.out */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#include <stddef.h>

#define THREAD(member) offsetof(PyThreadState, member)
#define CODE(member) offsetof(PyCodeObject, member)
#if PY_MINOR_VERSION < 11
#define FRAME(member) offsetof(PyFrameObject, member)
#else
#define FRAME(member) offsetof(_PyInterpreterFrame, member)
#endif

static const long row[] = {PY_MINOR_VERSION,      THREAD(thread_id),
#if PY_MINOR_VERSION < 11
                           THREAD(frame),         -1,
                           FRAME(f_back),         FRAME(f_code),
                           FRAME(f_lasti),        0,
                           CODE(co_name),
#elif PY_MINOR_VERSION < 13
                           THREAD(cframe),        offsetof(_PyCFrame, current_frame),
                           FRAME(previous),       FRAME(f_code),
                           FRAME(prev_instr),     FRAME(owner),
                           CODE(co_qualname),
#else
                           THREAD(current_frame), -1,
                           FRAME(previous),       FRAME(f_executable),
                           FRAME(instr_ptr),      FRAME(owner),
                           CODE(co_qualname),
#endif
                           CODE(co_filename),     CODE(co_firstlineno),
#if PY_MINOR_VERSION < 10
                           CODE(co_lnotab),       0,
#elif PY_MINOR_VERSION < 11
                           CODE(co_linetable),    0,
#else
                           CODE(co_linetable),    CODE(co_code_adaptive),
#endif
                           sizeof(PyASCIIObject), sizeof(PyCompactUnicodeObject)};

int main(void)
{
    for (size_t i = 0; i < sizeof row / sizeof *row; i++)
        printf("%s%ld", i ? ", " : "{", row[i]);
    puts("},");
    return 0;
}
