/* The calls that start, pause and end a recording. It runs from the first MPI_Init or
 * MPI_Session_init until no part of MPI is open any more. */
#include "runtime/lifecycle.h"

#include "adapter/track/request.h"
#include "adapter/track/world.h"
#include "base/error.h"
#include "launch/launch.h"

/* Threads may open sessions at once, and one way of opening may call another. */
static pthread_mutex_t opening = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static bool has_opened;
static mt_world world;

typedef struct {
    const char *function;
    const void *address;
    mt_call *call; /* if a recording is running already */
} opener;

#define BEGIN_OPENING() begin_opening(__func__, __builtin_return_address(0), __builtin_dwarf_cfa())

static opener begin_opening(const char *function, const void *address, const void *frame)
{
    pthread_mutex_lock(&opening);
    if (has_opened)
        return (opener){function, address, mt_plain_begin(function, address, frame)};
    mt_runtime_prepare();
    return (opener){function, address, NULL};
}

static void end_opening(const opener *who)
{
    mt_plain_finish(who->call);
    pthread_mutex_unlock(&opening);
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
}

static void opened_world(const opener *who)
{
    int level = MPI_THREAD_SINGLE;
    MPI_Comm parent = MPI_COMM_NULL;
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
}

int MPI_Init(int *argc, char ***argv)
{
    __typeof__(PMPI_Init) *other = mt_launch_starting(__func__, __builtin_return_address(0));
    if (other)
        return other(argc, argv);
    opener who = BEGIN_OPENING();
    int result = PMPI_Init(argc, argv);
    if (result == MPI_SUCCESS)
        opened_world(&who);
    end_opening(&who);
    return result;
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __typeof__(PMPI_Init_thread) *other = mt_launch_starting(__func__, __builtin_return_address(0));
    if (other)
        return other(argc, argv, required, provided);
    opener who = BEGIN_OPENING();
    int result = PMPI_Init_thread(argc, argv, required, provided);
    if (result == MPI_SUCCESS)
        opened_world(&who);
    end_opening(&who);
    return result;
}

static bool begin_closing(void)
{
    bool is_last = mt_tracking && mt_world_users() == 1;
    if (is_last)
        mt_runtime_finalizing();
    return is_last;
}

static void end_closing(mt_call *call, bool is_last)
{
    mt_plain_finish(call);
    if (is_last) {
        mt_runtime_finalized();
        mt_tracking = false;
    }
}

int MPI_Finalize(void)
{
    bool is_last = begin_closing();
    mt_call *call = MT_PLAIN_BEGIN();
    int result = PMPI_Finalize();
    mt_world_set_initialized(false);
    end_closing(call, is_last);
    return result;
}

#ifdef MPI_SESSION_NULL

int MPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session)
{
    __typeof__(PMPI_Session_init) *other =
        mt_launch_starting(__func__, __builtin_return_address(0));
    if (other)
        return other(info, errhandler, session);
    opener who = BEGIN_OPENING();
    int result = PMPI_Session_init(info, errhandler, session);
    if (result == MPI_SUCCESS && mt_world_add_session(*session) && !has_opened) {
        world.thread_multiple = true; /* a later session may ask for it */
        start_recording(&who);
    }
    end_opening(&who);
    return result;
}

int MPI_Session_finalize(MPI_Session *session)
{
    bool is_last = session && *session != MPI_SESSION_NULL && begin_closing();
    mt_call *call = MT_PLAIN_BEGIN();
    if (session)
        mt_world_remove_session(*session);
    int result = PMPI_Session_finalize(session);
    end_closing(call, is_last);
    return result;
}

#endif

int MPI_Abort(MPI_Comm comm, int errorcode)
{
    mt_call *call = MT_PLAIN_BEGIN();
    mt_runtime_aborting();
    int result = PMPI_Abort(comm, errorcode);
    mt_plain_finish(call);
    return result;
}

/* Other levels mean something else to other tools, such as IPM's regions. */
int MPI_Pcontrol(const int level, ...)
{
    if (level == 1)
        mt_runtime_pause(false);
    mt_call *call = MT_PLAIN_BEGIN();
    int result = PMPI_Pcontrol(level);
    mt_plain_finish(call);
    if (level == 0)
        mt_runtime_pause(true);
    return result;
}
