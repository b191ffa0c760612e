/* Drives the unwinder without MPI or perf, so that it also runs under emulation. A timer's signal
 * takes samples as the kernel would, and libgcc's backtrace at that moment is what to expect.
 * Prints, for each case: samples, those that reached the root, and those with the right frames. */
#include <alloca.h>
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <ucontext.h>
#include <unwind.h>

#include "runtime/unwind/unwind.h"

#define KEPT __attribute__((noinline))

enum { SAMPLES = 60, COPY_BYTES = 8192, DEPTH = 1024, LEAST_DEPTH = 4 };

typedef struct {
    uint64_t registers[34];
    uintptr_t stack_pointer, address;
    char copy[COPY_BYTES];
    size_t copy_bytes, count;
    uintptr_t expected[DEPTH];
} sample;

static sample samples[SAMPLES];
static volatile int taken, wanted;
static int checked, whole, right;
static _Thread_local char *stack_top;
static bool is_blocked, has_gap;
static void (*present_work)(void);
static mt_stack stack;
static volatile double sink;

void without_unwind_data(void (*callee)(void));

#ifdef __powerpc64__
/* The emulator's signal frames have no unwind data. This describes one as the kernel's vDSO does,
 * by expressions for the base, r31, the link register and the interrupted address. */
void call_from(void *registers, void (*work)(void));
__asm__(".text; .align 2; call_from: .cfi_startproc; .cfi_signal_frame; .cfi_return_column 67;"
        ".cfi_undefined 67; mflr 0; std 0,16(1); std 31,-8(1); stdu 1,-64(1); std 2,24(1); mr 31,3;"
        ".cfi_escape 0x0f,3,0x8f,8,0x06, 0x10,31,3,0x8f,0xf8,1, 0x10,65,3,0x8f,0xa0,2;"
        ".cfi_escape 0x10,67,3,0x8f,0x80,2; mtctr 4; mr 12,4; bctrl; ld 2,24(1); addi 1,1,64;"
        "ld 0,16(1); ld 31,-8(1); .cfi_undefined 67; mtlr 0; blr; .cfi_endproc");
#define IN_HANDLER(context, work) call_from(((ucontext_t *)(context))->uc_mcontext.gp_regs, work)
#else
#define IN_HANDLER(context, work) ((void)(context), (work)())
#endif

static void copy_registers(const mcontext_t *machine, sample *into)
{
#if defined __x86_64__
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
                                REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        into->registers[i] = (uint64_t)machine->gregs[order[i]];
    into->stack_pointer = into->registers[7];
    into->address = into->registers[8];
#elif defined __aarch64__
    memcpy(into->registers, machine->regs, sizeof machine->regs);
    into->stack_pointer = into->registers[31] = machine->sp;
    into->address = into->registers[32] = machine->pc;
#else
    memcpy(into->registers, machine->gp_regs, 33 * 8);
    into->registers[33] = machine->gp_regs[36];
    into->stack_pointer = into->registers[1];
    into->address = into->registers[32];
#endif
}

static _Unwind_Reason_Code note(struct _Unwind_Context *context, void *data)
{
    sample *into = data;
    uintptr_t address = _Unwind_GetIP(context);
    if (address && into->count < DEPTH && (into->count || address == into->address))
        into->expected[into->count++] = address;
    return _URC_NO_REASON;
}

static void trace_back(void)
{
    _Unwind_Backtrace(note, &samples[taken]);
}

static bool passes_through_work(void)
{
    Dl_info program;
    dladdr((void *)present_work, &program);
    for (size_t i = 0; i < stack.count; i++)
        if (stack.frames[i].function_offset ==
            (uintptr_t)present_work - (uintptr_t)program.dli_fbase)
            return true;
    return false;
}

/* The frames from `i` on are the expected ones from `at` on, but for gaps that are marked. libgcc
 * stops where the unwind data does, and on POWER before the program's first function. */
static bool agrees(const sample *known, size_t i, size_t at)
{
    if (at == known->count)
        return i + 1 >= stack.count || (has_gap && passes_through_work());
    if (i == stack.count || known->expected[at] != stack.frames[i].address)
        return false;
    bool may_skip = has_gap && stack.frames[i].flags & MT_FRAME_JOINED;
    do {
        if (agrees(known, i + 1, ++at))
            return true;
    } while (may_skip && at + 1 < known->count);
    return false;
}

static void judge(const sample *known)
{
    bool is_right = agrees(known, 0, 0), is_first_fault = right == checked && whole == checked;
    whole += stack.reached_root;
    right += is_right;
    for (size_t i = 0; is_first_fault && (!is_right || !stack.reached_root) && i < 12; i++)
        fprintf(stderr, "%lx/%lx%c", i < stack.count ? stack.frames[i].address : 0,
                i < known->count ? known->expected[i] : 0, i < 11 ? ' ' : '\n');
}

static sigjmp_buf before_libgcc;

static void leave_libgcc(int number)
{
    siglongjmp(before_libgcc, number);
}

/* libgcc reads the stack unchecked. A sample that crashes it is not used. */
static bool ask_libgcc(void *context)
{
    signal(SIGSEGV, leave_libgcc);
    bool has_crashed = sigsetjmp(before_libgcc, true);
    if (!has_crashed)
        IN_HANDLER(context, trace_back);
    signal(SIGSEGV, SIG_DFL);
    return !has_crashed;
}

static void take(void *context)
{
    if (taken >= wanted || !stack_top)
        return;
    sample *into = &samples[taken];
    copy_registers(&((ucontext_t *)context)->uc_mcontext, into);
#ifdef __powerpc64__
    if (into->address - (uintptr_t)call_from < 64) /* libgcc's own trace passes through it too */
        return;
#endif
    /* A thread that is asleep is found at the same place again. */
    static uintptr_t previous;
    bool has_moved = previous != into->address;
    previous = into->address;
    if (is_blocked && has_moved)
        return;
    size_t used = (uintptr_t)stack_top - into->stack_pointer;
    into->copy_bytes = used < COPY_BYTES ? used : COPY_BYTES;
    memcpy(into->copy, (void *)into->stack_pointer, into->copy_bytes);
    into->count = 0;
    /* Not all of the linker's stubs have unwind data. */
    if (!ask_libgcc(context) || (into->count < LEAST_DEPTH && !has_gap))
        return;
    if (is_blocked) {
        mt_unwind_blocked(0, into->stack_pointer, into->address, &stack);
        judge(into);
        checked++;
    }
    taken++;
}

/* The program gets its turn, however long a sample takes. */
static void set_timer(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 500}, NULL);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    take(context);
    set_timer();
}

/* Later than they were taken, as in a run. */
static void check_samples(void)
{
    int before = wanted;
    wanted = 0;
    for (; checked < taken; checked++) {
        const sample *each = &samples[checked];
        mt_unwind_sample(0, each->registers, each->copy, each->copy_bytes, &stack);
        judge(each);
    }
    wanted = before;
}

KEPT static void spin(void)
{
    for (int i = 0; i < 2000; i++)
        sink += i;
}

static int compare(const void *a, const void *b)
{
    return (int)(1e3 * (sin(*(const int *)a) - sin(*(const int *)b)));
}

KEPT static void through_libraries(void)
{
    int values[64];
    struct timespec now;
    for (int i = 0; i < 64; i++) {
        values[i] = i;
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
    qsort(values, 64, sizeof *values, compare);
}

KEPT static void realigned(void)
{
    volatile char fixed[256] __attribute__((aligned(128)));
    volatile char *grown = alloca(100 + (size_t)taken);
    fixed[0] = grown[0] = 1;
    spin();
    sink += fixed[0] + grown[0];
}

KEPT static void recurse(int depth) /* NOLINT */
{
    if (depth)
        recurse(depth - 1);
    else
        check_samples();
    sink++;
}

static void deep(void)
{
    recurse(600);
    sink++;
}

KEPT static void spin_long(void)
{
    for (int i = 0; i < 20; i++)
        spin();
    sink++;
}

static void handle(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    IN_HANDLER(context, spin_long);
}

static void in_handler(void)
{
    raise(SIGUSR1);
    check_samples();
}

KEPT static void large(bool checks)
{
    volatile char array[100000 + taken];
    array[0] = 1;
    spin();
    if (checks)
        check_samples();
    sink += array[0];
}

KEPT static void other(void)
{
    check_samples();
    sink++;
}

/* After the first samples, they are unwound while another function has the large one's place. */
static void past_the_copy(void)
{
    volatile bool is_early = checked < 5;
    large(is_early);
    if (!is_early)
        other();
    sink++;
}

KEPT static void called_without_data(void)
{
    without_unwind_data(spin);
    sink++;
}

KEPT static void sleeping(void)
{
    volatile char *grown = alloca(500 + (size_t)taken);
    grown[0] = 1;
    nanosleep(&(struct timespec){0, 100000000}, NULL);
    sink += grown[0];
}

/* Leaves stale return addresses where the sleeper's frame will be. */
static void blocked(void)
{
    wanted = 0;
    through_libraries();
    wanted = SAMPLES;
    sleeping();
    sink++;
}

static void run(const char *name, void (*work)(void))
{
    taken = checked = whole = right = 0;
    present_work = work;
    for (wanted = SAMPLES; checked < SAMPLES;) {
        work();
        if (work != deep && taken == SAMPLES)
            check_samples();
    }
    printf("%s %d %d %d\n", name, taken, whole, right);
}

static void *in_thread(void *signals)
{
    stack_top = (char *)__builtin_frame_address(0) + 512;
    pthread_sigmask(SIG_UNBLOCK, signals, NULL);
    run("thread", realigned);
    return NULL;
}

static const char *module_found;

static void name_caller(void)
{
    mt_unwind_here(&stack);
    module_found = stack.reached_root ? strrchr(stack.frames[1].module->path, '/') + 1 : "";
}

/* The two take the same address in turn. The C library also unloads files without telling. */
static void replace_libraries(void)
{
    right = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const char *path = i % 2 ? "./first.so" : "./second.so";
        void *library = dlopen(path, RTLD_NOW);
        ((void (*)(void (*)(void)))dlsym(library, "without_unwind_data"))(name_caller);
        right += !strcmp(module_found, path + 2);
        dlclose(library);
        mt_unwind_forget_unloaded();
    }
    printf("replaced %d %d %d\n", SAMPLES, right, right);
}

/* Good samples with words changed at random must only not crash it or hold it up. */
static void damage_samples(void)
{
    srand(1);
    for (int i = 0; i < 3000; i++) {
        sample *each = &samples[i % SAMPLES];
        uint64_t *words = i % 3 ? (uint64_t *)each->copy : each->registers;
        words[rand() % 33] ^= (uint64_t)rand() >> rand() % 31 << (i % 7 ? 0 : rand() % 32);
        mt_unwind_sample(0, each->registers, each->copy, each->copy_bytes, &stack);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    setlinebuf(stdout);
    stack_top = (char *)argv;
    mt_unwind_start();
    trace_back();
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO}, NULL);
    set_timer();
    run("libraries", through_libraries);
    run("realigned", realigned);
    run("handler", in_handler);
    run("large", past_the_copy);
    has_gap = true;
    run("deep", deep);
    run("undescribed", called_without_data);
    is_blocked = true;
    run("blocked", blocked);
    is_blocked = has_gap = false;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, &signals);
    pthread_join(thread, NULL);
    replace_libraries();
    damage_samples();
    return 0;
}
