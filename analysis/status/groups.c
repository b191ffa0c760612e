#include "status/groups.h"

#include <inttypes.h>
#include <string.h>

#include "model/rank_list.h"
#include "words/words.h"

enum { SCREEN_LINES = 24, MAX_KINDS = 4, MAX_STANDINGS = 3, FEW_RANKS = 8 };

/* The operations of a group that one site posted, in one direction and on one communicator. */
typedef struct {
    mt_snapshot_op first;
    int32_t offset; /* from the rank to its peer, round the world */
    int32_t min_peer, max_peer, min_tag, max_tag;
    bool has_one_offset;
} op_kind;

/* The ranks of a group that stand at one place in their code. */
typedef struct {
    const char *text;
    mt_rank_list ranks;
} standing;

typedef struct {
    const mt_snapshot_thread *first;
    mt_rank_list ranks;
    int64_t min_ns, max_ns, more_ops; /* the most that one thread has beyond `kinds` */
    MT_ARRAY(op_kind) kinds;
    MT_ARRAY(standing) standings;
    int64_t elsewhere; /* ranks that stand at none of those */
} group;

typedef struct {
    const mt_snapshot *snapshot;
    bool by_peer; /* threads with different peers or tags are kept apart */
    size_t max_kinds;
    MT_ARRAY(group) groups;
    mt_index *index;
} table;

static bool is_same_kind(const mt_snapshot_op *a, const mt_snapshot_op *b, bool by_peer)
{
    return a->site == b->site && a->kind == b->kind && MIN(a->peer, 0) == MIN(b->peer, 0) &&
           (!by_peer || (a->comm == b->comm && a->peer == b->peer && a->tag == b->tag));
}

static mt_status add_op(const table *t, group *to, int32_t rank, const mt_snapshot_op *op,
                        int64_t *more_ops)
{
    int32_t ranks = (int32_t)t->snapshot->ranks.count, offset = (op->peer - rank + ranks) % ranks;
    MT_EACH (kind, &to->kinds) {
        if (!is_same_kind(&kind->first, op, t->by_peer))
            continue;
        kind->has_one_offset &= kind->offset == offset;
        kind->min_peer = MIN(kind->min_peer, op->peer);
        kind->max_peer = MAX(kind->max_peer, op->peer);
        kind->min_tag = MIN(kind->min_tag, op->tag);
        kind->max_tag = MAX(kind->max_tag, op->tag);
        if (kind->first.comm != op->comm)
            kind->first.comm = MT_SNAPSHOT_NONE;
        return MT_OK;
    }
    if (to->kinds.count < t->max_kinds)
        return MT_APPEND(&to->kinds, *op, offset, op->peer, op->peer, op->tag, op->tag, true);
    *more_ops = mt_plus(*more_ops, 1);
    return MT_OK;
}

static mt_status add_standing(const table *t, group *to, const mt_snapshot_thread *thread)
{
    size_t row = 0;
    while (row < to->standings.count && strcmp(to->standings.rows[row].text, thread->standing) != 0)
        row++;
    if (row == (t->max_kinds < MT_MAX_AWAITED ? MAX_STANDINGS : t->max_kinds)) {
        to->elsewhere++;
        return MT_OK;
    }
    if (row == to->standings.count)
        MT_TRY(MT_APPEND(&to->standings, .text = thread->standing));
    mt_rank_list_add(&to->standings.rows[row].ranks, thread->rank);
    return MT_OK;
}

static mt_status add_thread(table *t, const mt_snapshot_thread *thread)
{
    uint64_t ops_hash = 0;
    MT_EACH_OP (op, t->snapshot, thread) {
        int32_t parts[] = {op->site, op->comm, op->peer, op->tag};
        for (size_t i = 0; i < MT_COUNT(parts) && t->by_peer; i++)
            ops_hash = (ops_hash + (uint32_t)parts[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    }
    const mt_snapshot_rank *rank = &t->snapshot->ranks.rows[thread->rank];
    size_t row;
    MT_TRY(mt_index_find(&t->index, &row, "%d %d %d %d %d %d %" PRIx64, rank->state,
                         rank->end_signal, thread->is_in_mpi, thread->site, thread->polls > 0,
                         t->by_peer ? thread->thread : thread->thread > 0, ops_hash));
    if (row == t->groups.count)
        MT_TRY(MT_APPEND(&t->groups, .first = thread, .min_ns = INT64_MAX));
    group *to = &t->groups.rows[row];
    mt_rank_list_add(&to->ranks, thread->rank);
    to->min_ns = MIN(to->min_ns, thread->duration_ns);
    to->max_ns = MAX(to->max_ns, thread->duration_ns);
    int64_t more_ops = thread->unlisted_ops;
    MT_EACH_OP (op, t->snapshot, thread)
        MT_TRY(add_op(t, to, thread->rank, op, &more_ops));
    to->more_ops = MAX(to->more_ops, more_ops);
    return thread->standing ? add_standing(t, to, thread) : MT_OK;
}

static void clear(table *t)
{
    MT_EACH (each, &t->groups) {
        free(each->kinds.rows);
        free(each->standings.rows);
    }
    free(t->groups.rows);
    mt_index_free(&t->index);
    *t = (table){.snapshot = t->snapshot};
}

static mt_status fill(table *t, bool by_peer, size_t max_kinds)
{
    clear(t);
    t->by_peer = by_peer;
    t->max_kinds = max_kinds;
    MT_EACH (thread, &t->snapshot->threads)
        MT_TRY(add_thread(t, thread));
    return MT_OK;
}

/* A blocking call's one operation goes on the call's own line. */
static bool is_inline(const group *g)
{
    return g->kinds.count == 1 && g->kinds.rows[0].first.site == g->first->site;
}

static size_t lines_of(const group *g)
{
    return 1 + (is_inline(g) ? 0 : g->kinds.count) + (g->more_ops > 0) + g->standings.count +
           (g->elsewhere > 0);
}

static size_t total_lines(const table *t)
{
    size_t lines = 0;
    MT_EACH (each, &t->groups)
        lines += lines_of(each);
    return lines;
}

static void print_peers(FILE *out, const table *t, const op_kind *kind)
{
    int32_t ranks = (int32_t)t->snapshot->ranks.count;
    if (kind->first.peer < 0)
        fputs(kind->first.peer == MT_PEER_ANY ? "any rank" : "another job", out);
    else if (kind->min_peer == kind->max_peer)
        fprintf(out, "%d", kind->min_peer);
    else if (kind->has_one_offset)
        fprintf(out, "rank%+d", kind->offset > ranks / 2 ? kind->offset - ranks : kind->offset);
    else
        fprintf(out, "ranks between %d and %d", kind->min_peer, kind->max_peer);
}

static void print_details(FILE *out, const table *t, const op_kind *kind)
{
    const mt_snapshot_op *op = &kind->first;
    bool is_incoming =
        op->kind == MT_OP_RECEIVE || op->kind == MT_OP_PROBE || op->kind == MT_OP_GET;
    if (op->peer != MT_PEER_NONE) {
        fputs(mt_op_is_collective(op->kind) ? " with root " : is_incoming ? " from " : " to ", out);
        print_peers(out, t, kind);
    }
    if (kind->min_tag != kind->max_tag)
        fputs(", several tags", out);
    else if (op->tag == MT_TAG_ANY)
        fputs(", any tag", out);
    else if (op->tag >= 0)
        fprintf(out, ", tag %d", op->tag);
    if (op->comm != MT_SNAPSHOT_NONE &&
        strcmp(t->snapshot->comms.rows[op->comm].name, "MPI_COMM_WORLD") != 0)
        fprintf(out, ", on %s", t->snapshot->comms.rows[op->comm].name);
}

static void print_doing(FILE *out, const table *t, const group *g)
{
    static const char *const states[] = {
        [MT_RANK_ALIVE] = "",
        [MT_RANK_SILENT] = "last seen ",
        [MT_RANK_FINALIZED] = "finalized",
        [MT_RANK_ABORTED] = "aborted ",
        [MT_RANK_EXITED] = "exited ",
    };
    const mt_snapshot_thread *thread = g->first;
    mt_rank_state state = t->snapshot->ranks.rows[thread->rank].state;
    int signal = state == MT_RANK_SILENT ? t->snapshot->ranks.rows[thread->rank].end_signal : 0;
    if (thread->thread > 0)
        fprintf(out, t->by_peer ? "thread %d: " : "other threads: ", thread->thread);
    if (signal)
        fprintf(out, "died of %s ", mt_words_signal(signal).text);
    else
        fputs(states[state], out);
    if (state == MT_RANK_FINALIZED && !thread->is_in_mpi)
        return;
    fputs(state == MT_RANK_FINALIZED ? ", " : "", out);
    if (thread->is_in_mpi)
        fputs(thread->polls ? "polling " : "in ", out);
    else
        fputs(state == MT_RANK_ALIVE ? "computing, after " : "after ", out);
    mt_snapshot_print_site(out, t->snapshot, thread->site);
}

static void label_ranks(const mt_rank_list *ranks, char *text, size_t size)
{
    if (ranks->count > FEW_RANKS)
        snprintf(text, size, "%s (%" PRId64 ")", ranks->text, ranks->count);
    else
        snprintf(text, size, "%s", ranks->text);
}

static void label_time(const table *t, const group *g, char *text, size_t size)
{
    mt_short_text least = mt_words_ns(g->min_ns), most = mt_words_ns(g->max_ns);
    if (t->snapshot->ranks.rows[g->first->rank].state == MT_RANK_FINALIZED && !g->first->is_in_mpi)
        *text = '\0';
    else if (g->min_ns >= g->max_ns - g->max_ns / 10)
        snprintf(text, size, "%s", most.text);
    else
        snprintf(text, size, "%s to %s", least.text, most.text);
}

static void print_standings(FILE *out, const group *g, int indent)
{
    MT_EACH (each, &g->standings) {
        fprintf(out, "\n%*s", indent, "");
        if (each->ranks.count < g->ranks.count)
            fprintf(out, "%s %s: ", mt_rank_list_noun(&each->ranks), each->ranks.text);
        fputs(each->text, out);
    }
    if (g->elsewhere)
        fprintf(out, "\n%*sand %" PRId64 " elsewhere", indent, "", g->elsewhere);
}

/* With no file, it only widens the columns. */
static void print_group(FILE *out, const table *t, const group *g, int widths[2])
{
    char ranks[sizeof g->ranks.text + 24], time[2 * sizeof(mt_short_text) + 4];
    label_ranks(&g->ranks, ranks, sizeof ranks);
    label_time(t, g, time, sizeof time);
    widths[0] = MAX(widths[0], (int)strlen(ranks));
    widths[1] = MAX(widths[1], (int)strlen(time));
    if (!out)
        return;
    int indent = widths[0] + widths[1] + 6;
    fprintf(out, "%-*s  %*s  ", widths[0], ranks, widths[1], time);
    print_doing(out, t, g);
    MT_EACH (kind, &g->kinds) {
        if (!is_inline(g))
            fprintf(out, "\n%*s", indent, "");
        if (kind->first.site != g->first->site)
            mt_snapshot_print_site(out, t->snapshot, kind->first.site);
        else if (!is_inline(g))
            fputs(kind->first.kind == MT_OP_SEND ? "sending" : "receiving", out);
        print_details(out, t, kind);
    }
    if (g->more_ops)
        fprintf(out, "\n%*sand %s%" PRId64 " more", indent, "", g->ranks.count > 1 ? "up to " : "",
                g->more_ops);
    print_standings(out, g, indent);
    fputc('\n', out);
}

static int by_falling_size(const void *a, const void *b)
{
    const group *left = a, *right = b;
    int order = MT_ORDER(right->ranks.count, left->ranks.count);
    return order ? order : MT_ORDER(left->first, right->first);
}

/* The largest groups show what the job does, and the smallest where it differs. The groups from
 * gap[0] up to gap[1] are left out. */
static void choose_gap(table *t, size_t gap[2])
{
    MT_SORT(&t->groups, by_falling_size);
    size_t lines = 1;
    for (bool from_top = true; gap[0] < gap[1]; from_top = !from_top) {
        lines += lines_of(&t->groups.rows[from_top ? gap[0] : gap[1] - 1]);
        if (lines > SCREEN_LINES)
            return;
        gap[0] += from_top;
        gap[1] -= !from_top;
    }
}

static void print_table(FILE *out, table *t, bool show_all)
{
    size_t gap[2] = {0, 0};
    int widths[2] = {strlen("RANKS"), strlen("FOR")};
    if (!show_all && total_lines(t) > SCREEN_LINES) {
        gap[1] = t->groups.count;
        choose_gap(t, gap);
    }
    for (size_t i = 0; i < t->groups.count; i++)
        if (i < gap[0] || i >= gap[1])
            print_group(NULL, t, &t->groups.rows[i], widths);
    fprintf(out, "%-*s  %*s  DOING\n", widths[0], "RANKS", widths[1], "FOR");
    for (size_t i = 0; i < t->groups.count; i++)
        if (i < gap[0] || i >= gap[1])
            print_group(out, t, &t->groups.rows[i], widths);
        else if (i == gap[0])
            fprintf(out, "... %zu more groups; --all shows them\n", gap[1] - gap[0]);
}

mt_status mt_groups_print(FILE *out, const mt_snapshot *snapshot, bool show_all)
{
    table t = {.snapshot = snapshot};
    mt_status status = fill(&t, true, show_all ? MT_MAX_AWAITED : 2 * MAX_KINDS);
    if (status == MT_OK && !show_all && total_lines(&t) > SCREEN_LINES)
        status = fill(&t, false, MAX_KINDS);
    if (status == MT_OK)
        print_table(out, &t, show_all);
    clear(&t);
    return status;
}
