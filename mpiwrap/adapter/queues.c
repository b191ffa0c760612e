/* The lengths of MPI's own message queues, through MPI_T. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/mpi_api.h"
#include "runtime/node/node.h"
#include "runtime/node/setup.h"
#include "runtime/spool/define.h"
#include "runtime/spool/readings.h"

#define PREFIX "mpi_t:::"

/* Only these are ever bound, since binding others can crash the job (mtl_psm2_* in Open MPI 4.1).
 * Each is a level, with one value or one for each peer in MPI_COMM_WORLD. */
static struct queue {
    const char *name;
    int variable_class;
    bool needs_ob1;
    bool is_requested;
    MPI_T_pvar_handle handle;
    unsigned *lengths; /* NULL unless it is bound */
    int length_count;
    int32_t event;
} queues[] = {
    {.name = "pml_ob1_unexpected_msgq_length", MPI_T_PVAR_CLASS_SIZE, true},
    {.name = "pml_ob1_posted_recvq_length", MPI_T_PVAR_CLASS_SIZE, true},
    {.name = "unexpected_recvq_length", MPI_T_PVAR_CLASS_LEVEL},
    {.name = "posted_recvq_length", MPI_T_PVAR_CLASS_LEVEL},
};

static struct {
    bool is_started;
    MPI_T_pvar_session session;
    int thread_level;
    pthread_t first_thread;
    int64_t cost_ns, due_ns;
} tool;

static struct queue *find_queue(const char *name)
{
    if (!strncasecmp(name, PREFIX, strlen(PREFIX)))
        name += strlen(PREFIX);
    for (size_t i = 0; i < MT_COUNT(queues); i++)
        if (!strcasecmp(name, queues[i].name))
            return &queues[i];
    return NULL;
}

static bool takes(const char *event_name)
{
    return !strncasecmp(event_name, PREFIX, strlen(PREFIX)) || find_queue(event_name);
}

extern char mca_pml_base_selected_component[] __attribute__((weak));

/* Open MPI offers ob1's variables under any PML, and reading them there follows a null pointer.
 * MPI_T does not say which one was chosen. The component's descriptor has its name near the top. */
static bool runs_ob1(void)
{
    enum { DESCRIPTOR_HEAD_BYTES = 148 };
    const void *chosen = mca_pml_base_selected_component;
    return chosen && memmem(chosen, DESCRIPTOR_HEAD_BYTES, "ob1", sizeof "ob1");
}

static mt_status start_tool(void)
{
    int is_initialised = 0, provided;
    if (tool.is_started)
        return MT_OK;
    PMPI_Initialized(&is_initialised);
    /* Open MPI makes the level asked for here the level of all MPI. */
    if (!is_initialised || PMPI_Query_thread(&tool.thread_level) != MPI_SUCCESS ||
        PMPI_T_init_thread(tool.thread_level, &provided) != MPI_SUCCESS)
        return mt_fail(MT_ERR_UNAVAILABLE, "MPI_T does not start");
    if (PMPI_T_pvar_session_create(&tool.session) != MPI_SUCCESS) {
        PMPI_T_finalize();
        return mt_fail(MT_ERR_UNAVAILABLE, "MPI_T gives no session");
    }
    tool.first_thread = pthread_self();
    tool.is_started = true;
    return MT_OK;
}

static mt_status bind_queue(struct queue *queue)
{
    if (queue->needs_ob1 && !runs_ob1())
        return mt_fail(MT_ERR_UNAVAILABLE, "only Open MPI with '--mca pml ob1' has it");
    MT_TRY(start_tool());
    int index, no_name = 0, no_description = 0, verbosity, kind, binding, is_fixed, is_continuous,
               is_atomic;
    MPI_Datatype type;
    MPI_T_enum labels;
    MPI_Comm world = MPI_COMM_WORLD;
    if (PMPI_T_pvar_get_index(queue->name, queue->variable_class, &index) != MPI_SUCCESS ||
        PMPI_T_pvar_get_info(index, NULL, &no_name, &verbosity, &kind, &type, &labels, NULL,
                             &no_description, &binding, &is_fixed, &is_continuous,
                             &is_atomic) != MPI_SUCCESS)
        return mt_fail(MT_ERR_UNAVAILABLE, "this MPI library was built without that variable");
    if (type != MPI_UNSIGNED ||
        (binding != MPI_T_BIND_NO_OBJECT && binding != MPI_T_BIND_MPI_COMM) ||
        PMPI_T_pvar_handle_alloc(tool.session, index, &world, &queue->handle,
                                 &queue->length_count) != MPI_SUCCESS)
        return mt_fail(MT_ERR_UNAVAILABLE, "this MPI library has it in a form that is not known");
    if (!is_continuous && PMPI_T_pvar_start(tool.session, queue->handle) != MPI_SUCCESS)
        return mt_fail(MT_ERR_UNAVAILABLE, "MPI_T does not start the variable");
    queue->lengths = calloc(queue->length_count, sizeof *queue->lengths);
    return queue->lengths ? MT_OK : mt_fail_memory();
}

/* Only the first request initialises MPI_T, which is slow. */
static void add(const char *event_name)
{
    char text[MT_NODE_REASON_SIZE];
    struct queue *queue = find_queue(event_name);
    if (!queue) {
        snprintf(text, sizeof text, "the MPI_T variables known to be safe are %s, %s, %s and %s",
                 queues[0].name, queues[1].name, queues[2].name, queues[3].name);
        mt_node_refuse(event_name, MT_EVENT_GAUGE, text);
        return;
    }
    if (queue->is_requested)
        return;
    queue->is_requested = true;
    snprintf(text, sizeof text, PREFIX "%s", queue->name);
    if (bind_queue(queue) != MT_OK) {
        mt_node_refuse(text, MT_EVENT_GAUGE, mt_error_text());
        return;
    }
    queue->event = mt_define_event(&(mt_event_row){.name = text,
                                                   .unit = "messages",
                                                   .absent = "",
                                                   .flags = MT_EVENT_GAUGE | MT_EVENT_REQUESTED});
}

static size_t read_queues(mt_reading *readings)
{
    size_t count = 0;
    for (const struct queue *queue = queues; queue < queues + MT_COUNT(queues); queue++) {
        if (!queue->lengths ||
            PMPI_T_pvar_read(tool.session, queue->handle, queue->lengths) != MPI_SUCCESS)
            continue;
        readings[count] = (mt_reading){.event = queue->event};
        for (int peer = 0; peer < queue->length_count; peer++)
            readings[count].value += queue->lengths[peer];
        count++;
    }
    return count;
}

static bool may_call_mpi(void)
{
    return tool.is_started && (tool.thread_level == MPI_THREAD_MULTIPLE ||
                               pthread_equal(tool.first_thread, pthread_self()));
}

static int64_t sample(mt_call *call, mt_boundary boundary, int64_t interval_ns)
{
    if (!may_call_mpi())
        return -1;
    int64_t began_ns = mt_clock_node_ns();
    if (interval_ns && began_ns < tool.due_ns)
        return tool.due_ns - began_ns;
    mt_reading readings[MT_COUNT(queues)];
    size_t count = read_queues(readings);
    if (!count)
        return -1;
    int64_t cost_ns = mt_clock_node_ns() - began_ns;
    if (!tool.cost_ns || cost_ns < tool.cost_ns)
        tool.cost_ns = cost_ns;
    mt_record_sample(call, 0, (int64_t)mt_now(), boundary, readings, count);
    if (interval_ns == MT_INTERVAL_AUTO)
        interval_ns = mt_series_auto_interval_ns(tool.cost_ns);
    tool.due_ns = began_ns + interval_ns;
    return interval_ns;
}

static void stop(void)
{
    if (!may_call_mpi())
        return;
    PMPI_T_pvar_session_free(&tool.session);
    PMPI_T_finalize();
    tool.is_started = false;
    for (size_t i = 0; i < MT_COUNT(queues); i++) {
        free(queues[i].lengths);
        queues[i].lengths = NULL;
    }
}

__attribute__((constructor)) static void offer_sampler(void)
{
    static const mt_mpi_sampler sampler = {takes, add, sample, stop};
    mt_node_set_mpi_sampler(&sampler);
}
