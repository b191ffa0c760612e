/* Where each version of CPython keeps what is read of it, in bytes, on 64-bit processors. */
#ifndef MT_RUNTIME_UNWIND_PYTHON_LAYOUTS_H
#define MT_RUNTIME_UNWIND_PYTHON_LAYOUTS_H

#include <stdint.h>

/* In all of them. */
enum {
    MT_PYTHON_TYPE = 8,        /* PyObject.ob_type */
    MT_PYTHON_SIZE = 16,       /* of a text or of bytes */
    MT_PYTHON_TEXT_STATE = 32, /* PyASCIIObject.state */
    MT_PYTHON_BYTES = 32,      /* PyBytesObject.ob_sval */
    MT_PYTHON_NEXT_THREAD = 8, /* PyThreadState.next */
};

typedef struct {
    uint8_t minor;
    uint8_t thread_id, frame;                   /* in PyThreadState */
    int8_t frame_in_cframe;                     /* -1 if `frame` is the frame itself */
    uint8_t previous, code, instruction, owner; /* in a frame; `owner` is 0 if all are scripts' */
    uint8_t name, file, first_line, lines;      /* in PyCodeObject */
    uint8_t bytecode;                           /* there; 0 if `instruction` is an index */
    uint8_t ascii_text, other_text;             /* the sizes of the heads of texts */
} mt_python_layout;

/* NULL for a version that is not known. `version` is Py_GetVersion's. */
const mt_python_layout *mt_python_layout_of(const char *version);

#endif
