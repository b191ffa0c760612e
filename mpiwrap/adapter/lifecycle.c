/* The calls that start, pause and end a recording. It runs from the first MPI_Init or
 * MPI_Session_init until MPI_Finalize leaves no part of MPI open, or else until the exit. */
#include "runtime/lifecycle.h"

#include <stdarg.h>

#include "adapter/entries.h"
#include "adapter/spawn.h"
#include "adapter/track/request.h"
#include "adapter/track/world.h"
#include "base/error.h"

/* Threads may open sessions at once. It is never held across MPI, whose error handler may jump. */
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static bool has_opened, has_ended;
static mt_world world;

static void start_adapter(const mt_loader *loader)
{
    mt_say_set_stream(loader->standard_error);
    mt_entries_start(loader);
    mt_spawn_receive_options();
}

const mt_adapter_api mt_adapter = {start_adapter, mt_entries_serve};

typedef struct {
    const char *function;
    const void *address;
    mt_call *call; /* if a recording is running already */
} opener;

#define BEGIN_OPENING() begin_opening(__func__, __builtin_return_address(0), __builtin_dwarf_cfa())

static opener begin_opening(const char *function, const void *address, const void *frame)
{
    pthread_mutex_lock(&opening);
    bool is_first = !has_opened;
    if (is_first)
        mt_runtime_prepare();
    if (has_ended && world.rank == 0)
        mt_say("%s came after MPI_Finalize had ended the recording; its calls are missed",
               function);
    has_ended = false;
    pthread_mutex_unlock(&opening);
    return (opener){function, address, is_first ? NULL : mt_plain_begin(function, address, frame)};
}

static bool describe_world(void)
{
    static char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Group group;
    if (!mt_world_group(&group))
        return false;
    PMPI_Group_rank(group, &world.rank);
    PMPI_Group_size(group, &world.size);
    PMPI_Group_free(&group);
    PMPI_Get_library_version(library, &length);
    world.mpi_library = library;
    return true;
}

static void start_recording(const opener *who)
{
    has_opened = true;
    mt_threaded = world.thread_multiple;
    if (describe_world() && mt_comms_start() && mt_datatypes_start() && mt_request_tables_start())
        mt_tracking = mt_runtime_start(&world, who->function, who->address);
    else
        mt_say("nothing is recorded: no memory, or MPI does not tell this process's rank");
    mt_entries_write_notes();
}

static void opened_world(const opener *who)
{
    int level = MPI_THREAD_SINGLE;
    MPI_Comm parent = MPI_COMM_NULL;
    pthread_mutex_lock(&opening);
    mt_world_set_initialized(true);
    PMPI_Query_thread(&level);
    PMPI_Comm_get_parent(&parent);
    if (!has_opened) {
        world.thread_multiple = level == MPI_THREAD_MULTIPLE;
        world.spawned = parent != MPI_COMM_NULL;
        start_recording(who);
    }
    if (mt_tracking) {
        mt_request_learn_finished();
        mt_comms_add_predefined(world.rank, world.size);
        mt_comm_add_joined(MT_JOINED_DYNAMICALLY, 0, parent);
    }
    pthread_mutex_unlock(&opening);
}

/* Another tool's MPI_Init may come back to us, as by way of the Fortran binding. */
static _Thread_local bool is_inside_init;

int MPI_Init(int *argc, char ***argv)
{
    if (is_inside_init)
        return MT_NEXT(MPI_Init)(argc, argv);
    is_inside_init = true;
    opener who = BEGIN_OPENING();
    int result = MT_NEXT(MPI_Init)(argc, argv);
    if (result == MPI_SUCCESS)
        opened_world(&who);
    is_inside_init = false;
    mt_plain_finish(who.call);
    return result;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    if (is_inside_init)
        return MT_NEXT(MPI_Init_thread)(argc, argv, required, provided);
    is_inside_init = true;
    opener who = BEGIN_OPENING();
    int result = MT_NEXT(MPI_Init_thread)(argc, argv, required, provided);
    if (result == MPI_SUCCESS)
        opened_world(&who);
    is_inside_init = false;
    mt_plain_finish(who.call);
    return result;
}

static void begin_ending(void)
{
    mt_entries_write_notes();
    mt_runtime_finalizing();
}

static void finish_ending(void)
{
    mt_runtime_finalized();
    mt_tracking = false;
    has_ended = true;
}

int MPI_Finalize(void)
{
    bool is_last = mt_tracking && mt_world_users() == 1;
    if (is_last)
        begin_ending();
    mt_call *call = MT_PLAIN_BEGIN();
    int result = MT_NEXT(MPI_Finalize)();
    mt_world_set_initialized(false);
    mt_plain_finish(call);
    if (is_last)
        finish_ending();
    return result;
}

#ifdef MPI_SESSION_NULL

/* Another session, or MPI_Init, may follow the last open one. So only the exit ends the recording:
 * the adapter came after the application's modules, and is destroyed after them. */
__attribute__((destructor)) static void end_after_sessions(void)
{
    if (mt_tracking && mt_world_users() == 0) {
        begin_ending();
        finish_ending();
    }
}

int MPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session)
{
    opener who = BEGIN_OPENING();
    int result = MT_NEXT(MPI_Session_init)(info, errhandler, session);
    pthread_mutex_lock(&opening);
    if (result == MPI_SUCCESS && mt_world_add_session(*session) && !has_opened) {
        world.thread_multiple = true; /* a later session may ask for it */
        start_recording(&who);
    }
    pthread_mutex_unlock(&opening);
    mt_plain_finish(who.call);
    return result;
}

int MPI_Session_finalize(MPI_Session *session)
{
    mt_call *call = MT_PLAIN_BEGIN();
    if (session)
        mt_world_remove_session(*session);
    int result = MT_NEXT(MPI_Session_finalize)(session);
    mt_plain_finish(call);
    return result;
}

#endif

int MPI_Abort(MPI_Comm comm, int errorcode)
{
    mt_call *call = MT_PLAIN_BEGIN();
    mt_runtime_aborting(errorcode);
    int result = MT_NEXT(MPI_Abort)(comm, errorcode);
    mt_plain_finish(call);
    return result;
}

/* Other levels and further arguments mean something to other tools, such as IPM's regions. */
int MPI_Pcontrol(const int level, ...)
{
    va_list list;
    void *more[5]; /* as many as there are registers for */
    va_start(list, level);
    for (int i = 0; i < 5; i++)
        more[i] = va_arg(list, void *);
    va_end(list);
    if (level == 1)
        mt_runtime_pause(false);
    mt_call *call = MT_PLAIN_BEGIN();
    int result = MT_NEXT(MPI_Pcontrol)(level, more[0], more[1], more[2], more[3], more[4]);
    mt_plain_finish(call);
    if (level == 0)
        mt_runtime_pause(true);
    return result;
}
