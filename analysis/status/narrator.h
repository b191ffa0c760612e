/* What the parts of a diagnosis share: the graph, and ways to put its ranks in a sentence. */
#ifndef MT_STATUS_NARRATOR_H
#define MT_STATUS_NARRATOR_H

#include "status/graph.h"

typedef struct {
    const mt_snapshot *snapshot;
    mt_graph graph;
    FILE *out;
    bool is_over;  /* no rank is alive, so all is told in the past */
    size_t *queue; /* with room for every vertex */
    size_t walk;   /* the mark of the latest walk; marks of earlier ones are smaller */
} mt_narrator;

enum { MT_MAX_OF_A_KIND = 2 }; /* sentences */

const char *mt_narrator_verb(const mt_narrator *s, int64_t subjects, const char *one,
                             const char *many, const char *past);
void mt_narrator_ranks(const mt_narrator *s, const mt_rank_list *ranks, bool begins_sentence);
void mt_narrator_site(const mt_narrator *s, int32_t site);

/* "1.20 s into MPI_Recv at f (app.c:3)", or "after". */
void mt_narrator_position(const mt_narrator *s, const mt_snapshot_thread *thread);

/* A sentence on where in its code the thread stands or last stood, if it is known. Takes NULL. */
void mt_narrator_standing(const mt_narrator *s, const mt_snapshot_thread *thread);

/* Ends a sentence with the ranks that wait for the first `count` ranks of the queue. */
void mt_narrator_end_with_waiters(mt_narrator *s, size_t count);

#endif
