#include "runtime/stacks/tree.h"

#include <pthread.h>
#include <sys/param.h>

#include "base/hash_map.h"
#include "runtime/spool/define.h"
#include "runtime/spool/fold.h"
#include "runtime/spool/shares.h"

/* The nodes take 3 MiB at most. Where samples are summed in the rank, their totals cost more. */
enum {
    NODES_WITH_LINES = 36000,
    NODES_WITH_CALLERS = 56000,
    TALLIES_WITH_LINES = 8000,
    TALLIES_WITH_CALLERS = 14000,
    LONGEST_NAME = 512,
};

typedef struct {
    uint64_t key; /* a hash of the frame and its parent */
    int32_t id;
} node;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MT_HASH_MAP(node) nodes;
static MT_ARRAY(bool) is_defined; /* by module */
static MT_ARRAY(uint64_t) unsaved;

static uint64_t key_of(int32_t parent, const mt_frame *frame)
{
    uint64_t words[] = {(uint64_t)(uint32_t)parent << 32 | frame->flags, (uintptr_t)frame->module,
                        frame->offset, (uintptr_t)frame->name};
    return mt_spool_checksum(words, sizeof words);
}

static int32_t find(int32_t parent, const mt_frame *frame)
{
    const node *found = mt_hash_find(&nodes, key_of(parent, frame));
    return found ? found->id : MT_NO_FRAME;
}

static int32_t module_id(const mt_code_module *module)
{
    bool *defined = module ? mt_array_at(&is_defined, (size_t)module->id) : NULL;
    if (!defined)
        return -1;
    if (!*defined)
        mt_define(MT_CHUNK_MODULE, &(mt_definition){.id = (uint32_t)module->id},
                  (const char *[]){module->path, module->build_id, NULL});
    *defined = true;
    return module->id;
}

static int32_t insert(int32_t parent, const mt_frame *frame)
{
    size_t length = strnlen(frame->name, LONGEST_NAME);
    mt_frame_definition made = {(int32_t)nodes.count,
                                parent,
                                module_id(frame->module),
                                (uint16_t)frame->flags,
                                (uint16_t)(length ? length / 8 * 8 + 8 : 0),
                                frame->offset,
                                frame->function_offset};
    size_t words = (sizeof made + made.name_bytes) / 8;
    node *added =
        nodes.count < MT_MAX_TREE_FRAMES && mt_array_reserve(&unsaved, unsaved.count + words)
            ? mt_hash_at(&nodes, key_of(parent, frame))
            : NULL;
    if (!added)
        return MT_NO_FRAME;
    void *place = memset(unsaved.rows + unsaved.count, 0, words * 8);
    memcpy(mempcpy(place, &made, sizeof made), frame->name, length);
    unsaved.count += words;
    return added->id = made.id;
}

static bool is_past(size_t node_count, size_t tally_count)
{
    return nodes.count >= mt_share_of(node_count) ||
           mt_fold_tally_count() >= mt_share_of(tally_count);
}

static mt_frame without_line(mt_frame frame)
{
    if (frame.function_offset)
        frame.offset = frame.function_offset;
    return frame;
}

static int32_t add_without_callers(const mt_frame *innermost)
{
    mt_frame alone = without_line(*innermost);
    alone.flags = (alone.flags & MT_FRAME_SCRIPT) | MT_FRAME_CUT;
    int32_t id = find(MT_NO_FRAME, &alone);
    return id == MT_NO_FRAME ? insert(MT_NO_FRAME, &alone) : id;
}

static int32_t add(const mt_stack *stack)
{
    int32_t id = MT_NO_FRAME;
    for (size_t i = stack->count; i-- > 0;) {
        mt_frame frame = stack->frames[i];
        int32_t parent = id;
        if ((id = find(parent, &frame)) != MT_NO_FRAME)
            continue;
        if (!i && is_past(NODES_WITH_LINES, TALLIES_WITH_LINES)) {
            frame = without_line(frame);
            id = find(parent, &frame);
        }
        if (id == MT_NO_FRAME && !is_past(NODES_WITH_CALLERS, TALLIES_WITH_CALLERS))
            id = insert(parent, &frame);
        if (id == MT_NO_FRAME)
            return add_without_callers(&stack->frames[0]);
    }
    return id;
}

static void save(void)
{
    if (unsaved.count && mt_define_frames(unsaved.rows, unsaved.count * 8))
        unsaved.count = 0;
}

int32_t mt_tree_add(const mt_stack *stack)
{
    pthread_mutex_lock(&lock);
    int32_t id = add(stack);
    pthread_mutex_unlock(&lock);
    return id;
}

void mt_tree_save(void)
{
    pthread_mutex_lock(&lock);
    save();
    pthread_mutex_unlock(&lock);
}

int32_t mt_tree_try_add(const mt_stack *stack)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return MT_NO_FRAME;
    int32_t id = add(stack);
    save();
    pthread_mutex_unlock(&lock);
    return id;
}
