#include "runtime/unwind/python.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/hash_map.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/modules.h"
#include "runtime/unwind/python_layouts.h"
#include "runtime/unwind/python_lines.h"

/* They are NULL in a process that had no interpreter when MPI started. */
#define WEAK __attribute__((weak))
WEAK const char *Py_GetVersion(void);
WEAK int Py_IsInitialized(void);
WEAK void *PyGILState_GetThisThreadState(void);
WEAK void *PyInterpreterState_Main(void);
WEAK void *PyInterpreterState_ThreadHead(void *interpreter);
WEAK void _PyEval_EvalFrameDefault(void); /* NOLINT */
WEAK extern const char PyCode_Type[], PyBytes_Type[];

enum {
    MOST_THREADS = 4096,
    MOST_POSITIONS = 1 << 13,
    MOST_TABLE_BYTES = 1 << 20,
    FIRST_INNER_OWNER = 3, /* of frames that the interpreter makes for itself */
    REFERENCE_TAGS = 3,
};

typedef struct {
    mt_script_position key;
    const mt_code_module *script;
    const char *name;
    int32_t line;
} known_position;

typedef bool reader(uintptr_t address, void *into, size_t bytes);

static const mt_python_layout *layout;
static atomic_bool is_proven; /* the layout has led to a code object */
static MT_HASH_MAP(known_position) positions;

static void find_layout(void)
{
    if (Py_GetVersion && Py_IsInitialized && PyGILState_GetThisThreadState &&
        PyInterpreterState_Main && PyInterpreterState_ThreadHead && _PyEval_EvalFrameDefault)
        layout = mt_python_layout_of(Py_GetVersion());
}

bool mt_python_is_known(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_layout);
    return layout;
}

bool mt_python_is_running(void)
{
    return mt_python_is_known() && Py_IsInitialized();
}

uintptr_t mt_python_evaluator(void)
{
    return mt_python_is_known() ? (uintptr_t)_PyEval_EvalFrameDefault : 0;
}

static bool read_directly(uintptr_t address, void *into, size_t bytes)
{
    memcpy(into, (const void *)address, bytes);
    return true;
}

/* 0 if it cannot be read. */
static inline uintptr_t field(reader *get, uintptr_t object, size_t offset, size_t bytes)
{
    uintptr_t value = 0;
    return object && get(object + offset, &value, bytes) ? value : 0;
}

static inline uintptr_t pointer(reader *get, uintptr_t object, size_t offset)
{
    return field(get, object, offset, sizeof(uintptr_t));
}

static inline uintptr_t innermost_frame(reader *get, uintptr_t thread_state)
{
    uintptr_t frame = pointer(get, thread_state, layout->frame);
    return layout->frame_in_cframe < 0 ? frame
                                       : pointer(get, frame, (size_t)layout->frame_in_cframe);
}

typedef enum { SCRIPTS, INTERPRETERS, DAMAGED } frame_kind;

static inline frame_kind read_position(reader *get, uintptr_t frame, mt_script_position *position)
{
    if (layout->owner && field(get, frame, layout->owner, 1) >= FIRST_INNER_OWNER)
        return INTERPRETERS;
    uintptr_t code = pointer(get, frame, layout->code) & ~(uintptr_t)REFERENCE_TAGS;
    if (!code || pointer(get, code, MT_PYTHON_TYPE) != (uintptr_t)PyCode_Type)
        return DAMAGED;
    *position = (mt_script_position){
        pointer(get, code, layout->name), pointer(get, code, layout->file),
        pointer(get, code, layout->lines), (int32_t)field(get, code, layout->first_line, 4), 0};
    if (layout->bytecode)
        position->offset =
            (int32_t)(pointer(get, frame, layout->instruction) - code - layout->bytecode);
    else /* Python 3.10 counts instructions, of two bytes. */
        position->offset =
            (int32_t)(field(get, frame, layout->instruction, 4) << (layout->minor == 10));
    return position->first_line > 0 ? SCRIPTS : INTERPRETERS;
}

static uintptr_t own_state(void)
{
    return Py_IsInitialized() ? (uintptr_t)PyGILState_GetThisThreadState() : 0;
}

bool mt_python_position(mt_script_position *position)
{
    uintptr_t frame = is_proven ? innermost_frame(read_directly, own_state()) : 0;
    return frame && read_position(read_directly, frame, position) == SCRIPTS;
}

/* A thread is known by its pthread_t, where the C library keeps the kernel's id. */
static size_t kernel_id_offset(void)
{
    enum { SEARCHED_BYTES = 1024 };
    static size_t offset;
    uintptr_t id = offset ? 0 : (uintptr_t)syscall(SYS_gettid);
    for (size_t at = 8; !offset && at < SEARCHED_BYTES; at += 8)
        if (field(mt_memory_read, (uintptr_t)pthread_self(), at, sizeof(pid_t)) == id)
            offset = at;
    return offset;
}

static uintptr_t state_of(pid_t thread)
{
    void *interpreter = Py_IsInitialized() ? PyInterpreterState_Main() : NULL;
    uintptr_t state = interpreter ? (uintptr_t)PyInterpreterState_ThreadHead(interpreter) : 0;
    for (int i = 0; state && i < MOST_THREADS; i++) {
        uintptr_t handle = pointer(mt_memory_read, state, layout->thread_id);
        /* The state of a thread that is being started has its creator's handle, and no frame. */
        if (field(mt_memory_read, handle, kernel_id_offset(), sizeof thread) == (uintptr_t)thread &&
            innermost_frame(mt_memory_read, state))
            return state;
        state = pointer(mt_memory_read, state, MT_PYTHON_NEXT_THREAD);
    }
    return 0;
}

/* Python keeps a file name's bytes that are not UTF-8 as U+DC80 to U+DCFF. */
static char *put_utf8(char *at, uint32_t letter)
{
    int more = letter < 0x80 || letter - 0xdc80 < 0x80 ? 0
               : letter < 0x800                        ? 1
                                                       : 2 + (letter > 0xffff);
    *at++ = (char)(more ? 0xff80 >> more | letter >> 6 * more : letter);
    while (more-- > 0)
        *at++ = (char)(0x80 | (letter >> 6 * more & 0x3f));
    return at;
}

static const char *read_text(uintptr_t object)
{
    enum { COMPACT = 0x20, ASCII = 0x40, LONGEST_LETTER = 4 };
    static char text[PATH_MAX];
    uintptr_t state = field(mt_memory_read, object, MT_PYTHON_TEXT_STATE, 1),
              width = state >> 2 & 7;
    uintptr_t length = pointer(mt_memory_read, object, MT_PYTHON_SIZE);
    uintptr_t letters = object + (state & ASCII ? layout->ascii_text : layout->other_text);
    if (!(state & COMPACT) || !width || width > LONGEST_LETTER || !length)
        return NULL;
    char *end = text;
    for (size_t i = 0; i < length; i++) {
        uintptr_t letter = field(mt_memory_read, letters, i * width, width);
        if (!letter || end + LONGEST_LETTER >= text + sizeof text)
            return NULL;
        end = put_utf8(end, (uint32_t)letter);
    }
    *end = '\0';
    return text;
}

static bool find_line(const mt_script_position *position, int32_t *line)
{
    uintptr_t bytes = pointer(mt_memory_read, position->lines, MT_PYTHON_SIZE);
    bool is_table = bytes <= MOST_TABLE_BYTES && pointer(mt_memory_read, position->lines,
                                                         MT_PYTHON_TYPE) == (uintptr_t)PyBytes_Type;
    uint8_t *table = is_table ? malloc(bytes + 1) : NULL;
    bool is_read = table && mt_memory_read(position->lines + MT_PYTHON_BYTES, table, bytes);
    if (is_read)
        *line = (int32_t)(position->first_line +
                          mt_python_lines_after_first(layout->minor,
                                                      (mt_bytes){table, table + bytes, false},
                                                      position->offset));
    free(table);
    return is_read;
}

static const known_position *learn(const mt_script_position *position)
{
    known_position found = {.key = *position};
    const char *text;
    if (!find_line(position, &found.line) || !(text = read_text(position->name)) ||
        !(found.name = mt_code_text(text)) || !(text = read_text(position->file)) ||
        !(found.script = mt_code_module_named(text, "")))
        return NULL;
    if (positions.count == MOST_POSITIONS)
        mt_hash_free(&positions);
    known_position *known = mt_hash_at(&positions, *position);
    if (known)
        *known = found;
    return known;
}

bool mt_python_describe(const mt_script_position *position, mt_frame *frame)
{
    const known_position *known = mt_hash_find(&positions, *position);
    if (!known && !(known = learn(position)))
        return false;
    *frame = (mt_frame){.module = known->script,
                        .offset = (uint64_t)(known->line > 0 ? known->line : position->first_line),
                        .function_offset = (uint64_t)position->first_line,
                        .name = known->name,
                        .flags = MT_FRAME_SCRIPT};
    return true;
}

size_t mt_python_frames(pid_t thread, mt_frame *frames, size_t room, bool *reached_root)
{
    uintptr_t frame = innermost_frame(mt_memory_read, thread ? state_of(thread) : own_state());
    size_t count = 0;
    for (size_t steps = 0; frame && count < room && steps < 2 * room; steps++) {
        mt_script_position position;
        frame_kind kind = read_position(mt_memory_read, frame, &position);
        if (kind == DAMAGED || (kind == SCRIPTS && !mt_python_describe(&position, &frames[count])))
            break;
        count += kind == SCRIPTS;
        frame = pointer(mt_memory_read, frame, layout->previous);
    }
    *reached_root = !frame;
    if (count)
        is_proven = true;
    return count;
}
