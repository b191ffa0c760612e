#include "adapter/track/world.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/array.h"

static atomic_bool has_comm_world;

void mt_world_set_initialized(bool initialized)
{
    has_comm_world = initialized;
}

#ifdef MPI_SESSION_NULL

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MT_ARRAY(MPI_Session) sessions;

bool mt_world_add_session(MPI_Session session)
{
    pthread_mutex_lock(&lock);
    MPI_Session *row = mt_array_push(&sessions);
    if (row)
        *row = session;
    pthread_mutex_unlock(&lock);
    return row;
}

bool mt_world_remove_session(MPI_Session session)
{
    pthread_mutex_lock(&lock);
    size_t i = 0;
    while (i < sessions.count && sessions.rows[i] != session)
        i++;
    bool found = i < sessions.count;
    if (found)
        sessions.rows[i] = sessions.rows[--sessions.count];
    pthread_mutex_unlock(&lock);
    return found;
}

static int session_count(void)
{
    pthread_mutex_lock(&lock);
    int count = (int)sessions.count;
    pthread_mutex_unlock(&lock);
    return count;
}

static bool session_group(MPI_Group *group)
{
    pthread_mutex_lock(&lock);
    bool found = sessions.count && PMPI_Group_from_session_pset(sessions.rows[0], "mpi://WORLD",
                                                                group) == MPI_SUCCESS;
    pthread_mutex_unlock(&lock);
    return found;
}

#else

static int session_count(void)
{
    return 0;
}

static bool session_group(MPI_Group *group)
{
    *group = MPI_GROUP_NULL;
    return false;
}

#endif

int mt_world_users(void)
{
    return has_comm_world + session_count();
}

bool mt_world_group(MPI_Group *group)
{
    if (has_comm_world)
        return PMPI_Comm_group(MPI_COMM_WORLD, group) == MPI_SUCCESS;
    return session_group(group);
}
