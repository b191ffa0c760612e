#include "runtime/unwind/unwind.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/auxv.h>

#include "loader/process.h"
#include "runtime/passes_on.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/walk.h"

enum { MAX_SCRIPT_FRAMES = 1024, READINGS_OF_A_SCRIPT = 3 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_unloaded;
static const mt_code_module *tool_modules[2], *interpreter, *c_library;

static void enter(void)
{
    pthread_mutex_lock(&lock);
    mt_memory_forget();
    if (atomic_exchange(&has_unloaded, false))
        mt_code_forget();
    if (tool_modules[0])
        return;
    tool_modules[0] = mt_code_at((uintptr_t)enter).module;
    tool_modules[1] = mt_code_at((uintptr_t)mt_process_attach).module;
    c_library = mt_code_at((uintptr_t)pthread_self).module;
    interpreter = mt_python_is_known() ? mt_code_at(mt_python_evaluator()).module : NULL;
}

static void leave(void)
{
    pthread_mutex_unlock(&lock);
}

void mt_unwind_start(void)
{
    mt_python_is_known();
}

uint64_t mt_unwind_register_mask(void)
{
    return mt_cpu_perf_mask();
}

bool mt_unwind_has_scripts(void)
{
    return mt_python_is_running();
}

void mt_unwind_forget_unloaded(void)
{
    has_unloaded = true;
}

/* A full stack gives up frames from its middle. */
static void append(mt_stack *stack, mt_frame frame)
{
    enum { KEPT = MT_MAX_FRAMES / 2, DROPPED = MT_MAX_FRAMES / 4 };
    if (stack->count == MT_MAX_FRAMES) {
        stack->count -= DROPPED;
        memmove(stack->frames + KEPT, stack->frames + KEPT + DROPPED,
                (stack->count - KEPT) * sizeof frame);
        stack->frames[KEPT - 1].flags |= MT_FRAME_JOINED;
    }
    stack->frames[stack->count++] = frame;
}

static bool is_tools(const mt_native_frame *frame)
{
    const mt_code_module *module = frame->code.module;
    return module && (module == tool_modules[0] || module == tool_modules[1]);
}

static bool is_interpreters(const mt_native_frame *frame)
{
    return interpreter && frame->code.module == interpreter;
}

static bool is_systems(const mt_native_frame *frame)
{
    const mt_code_module *module = frame->code.module;
    return module &&
           (module == c_library || *module->path == '[' || frame->code.base == getauxval(AT_BASE));
}

/* The innermost frames, if they are the C library's or the loader's at work for the adapter, are
 * left out with it. */
static size_t count_tools_helpers(const mt_native_stack *native)
{
    size_t count = 0;
    while (count + 2 < native->count && (is_systems(&native->frames[count]) ||
                                         native->frames[count].code.module == tool_modules[1]))
        count++;
    const mt_native_frame *caller = &native->frames[count];
    if (!count || caller->code.module != tool_modules[0])
        return 0;
    return !mt_code_passes_on(caller->address) || caller[1].code.module == tool_modules[0] ? count
                                                                                           : 0;
}

static void append_native(mt_stack *stack, const mt_native_stack *native, size_t first, size_t end,
                          bool with_interpreter)
{
    for (const mt_native_frame *each = native->frames + first; each < native->frames + end;
         each++) {
        if (is_tools(each) || (!with_interpreter && is_interpreters(each)))
            continue;
        const mt_code *code = &each->code;
        append(stack,
               (mt_frame){.module = code->module,
                          .offset = code->module ? each->address - each->is_return - code->base : 0,
                          .function_offset =
                              code->function_start ? code->function_start - code->base : 0,
                          .name = "",
                          .flags = each->is_joined ? MT_FRAME_JOINED : 0,
                          .calls_tool = each > native->frames && is_tools(each - 1),
                          .address = each->address});
    }
}

/* The native frames that a script's stand for: from the innermost evaluation to the outermost. The
 * compiler may have split the evaluator, and then the interpreter's other frames mark them. */
static bool find_evaluations(const mt_native_stack *native, size_t *first, size_t *end)
{
    uintptr_t evaluator = mt_python_evaluator();
    size_t inner = native->count, innermost_of_any = native->count;
    *end = native->count;
    for (size_t i = native->count; i-- > 0;) {
        if (is_interpreters(&native->frames[i]))
            innermost_of_any = i;
        if (native->frames[i].code.function_start != evaluator)
            continue;
        if (inner == native->count)
            *end = i + 1;
        inner = i;
    }
    *first = inner < native->count ? inner : innermost_of_any;
    return *first < native->count || !native->reached_root;
}

/* A running script changes its frames while they are read. */
static size_t read_script(pid_t thread, mt_frame *frames, bool *reached_root)
{
    size_t count = 0;
    *reached_root = false;
    for (int i = 0; i < READINGS_OF_A_SCRIPT && !*reached_root && count < MAX_SCRIPT_FRAMES; i++) {
        mt_memory_forget();
        count = mt_python_frames(thread, frames, MAX_SCRIPT_FRAMES, reached_root);
    }
    return count;
}

/* Between a script and the C library's start of a process or thread there is just the interpreter,
 * and perhaps its main, unless an application embeds it. */
static bool is_embedded(const mt_native_stack *native, size_t end)
{
    size_t others = 0;
    for (const mt_native_frame *each = native->frames + end;
         each + 1 < native->frames + native->count; each++)
        others += !is_interpreters(each) && !is_tools(each) && each->code.module != c_library;
    return others > 1;
}

static bool append_with_script(mt_stack *stack, const mt_native_stack *native, pid_t thread)
{
    static mt_frame script[MAX_SCRIPT_FRAMES];
    size_t first, end, count;
    if (!interpreter || !find_evaluations(native, &first, &end) ||
        !(count = read_script(thread, script, &stack->reached_root)))
        return false;
    append_native(stack, native, count_tools_helpers(native), first, false);
    if (first == native->count && stack->count)
        stack->frames[stack->count - 1].flags |= MT_FRAME_JOINED;
    for (size_t i = 0; i < count; i++)
        append(stack, script[i]);
    if (stack->reached_root && is_embedded(native, end)) {
        append_native(stack, native, end, native->count, false);
        stack->reached_root = native->reached_root;
    }
    return true;
}

static bool is_in_io(const mt_native_stack *native)
{
    for (size_t i = 0; i < native->count; i++)
        if (mt_code_passes_on_io(native->frames[i].address))
            return true;
    return false;
}

static void unwind(pid_t thread, const mt_registers *registers, const void *copy, size_t copy_bytes,
                   mt_stack *stack)
{
    const mt_native_stack *native = mt_walk_stack(registers, copy, copy_bytes);
    stack->count = 0;
    stack->is_in_io = is_in_io(native);
    if (!append_with_script(stack, native, thread)) {
        append_native(stack, native, count_tools_helpers(native), native->count, true);
        stack->reached_root = native->reached_root;
    }
    if (!stack->reached_root && stack->count)
        stack->frames[stack->count - 1].flags |= MT_FRAME_CUT;
}

void mt_unwind_sample(pid_t thread, const uint64_t *registers, const void *copy, size_t copy_bytes,
                      mt_stack *stack)
{
    mt_registers sampled;
    mt_cpu_from_perf(registers, &sampled);
    enter();
    unwind(thread, &sampled, copy ? copy : "", copy_bytes, stack);
    leave();
}

void mt_unwind_blocked(pid_t thread, uintptr_t stack_pointer, uintptr_t address, mt_stack *stack)
{
    mt_registers registers = {.address = address};
    mt_register_set(&registers, MT_STACK_POINTER, stack_pointer);
    enter();
    unwind(thread, &registers, NULL, 0, stack);
    leave();
}

bool mt_unwind_here(mt_stack *stack)
{
    mt_registers registers;
    enter();
    mt_cpu_capture(&registers);
    unwind(0, &registers, NULL, 0, stack);
    leave();
    return stack->count;
}

bool mt_unwind_script_line(mt_script_position *position, mt_frame *frame)
{
    bool reached_root;
    enter();
    bool found = mt_python_frames(0, frame, 1, &reached_root) && mt_python_position(position);
    leave();
    return found;
}
