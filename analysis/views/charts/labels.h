/* What the blocks of a timeline stand for. A loop's calls are alike, so each is listed once. */
#ifndef MT_VIEWS_CHARTS_LABELS_H
#define MT_VIEWS_CHARTS_LABELS_H

#include "model/index.h"
#include "model/job.h"

enum { MT_MAX_LABEL_OPERATIONS = 16 };

typedef struct {
    const char *text; /* of an MPI function, a region or a communicator */
    int32_t site;     /* the job's, or MT_ABSENT */
} mt_label_name;

enum { MT_LABEL_POSTS = 1, MT_LABEL_COMPLETES = 2 };

typedef struct {
    int64_t bytes_sent, bytes_received; /* MT_ABSENT if not known */
    int32_t before;                     /* the call's previous operation, or MT_ABSENT */
    int32_t kind, peer, tag;            /* as in mt_op_row */
    int32_t comm;                       /* a name, or MT_ABSENT */
    int32_t part;                       /* what the call did to it: MT_LABEL_* */
} mt_label_operation;

typedef struct {
    int32_t name;  /* of a sample, its state */
    int32_t frame; /* the job's, or MT_NO_FRAME */
    int32_t
        paths; /* 0 if that is the call's own; else its site has so many, and this is the chief */
    int32_t last_operation, operations; /* MT_MAX_LABEL_OPERATIONS of them are listed */
} mt_label;

typedef struct {
    mt_label key;
    int32_t row;
} mt_label_entry;

typedef struct {
    mt_label_operation key;
    int32_t row;
} mt_label_operation_entry;

/* Zero is the empty one. */
typedef struct {
    MT_ARRAY(mt_label_name) names;
    MT_ARRAY(mt_label_operation) operations;
    MT_ARRAY(mt_label) list;
    mt_index *name_rows;
    MT_HASH_MAP(mt_label_operation_entry) operation_rows;
    MT_HASH_MAP(mt_label_entry) rows;
    mt_text_pool *texts;
} mt_labels;

/* Each gives the row, which is added if it is new. */
mt_status mt_labels_name(mt_labels *labels, const char *text, int32_t site, int32_t *row);
mt_status mt_labels_find(mt_labels *labels, mt_label label, int32_t *row);

/* Makes it the label's last. */
mt_status mt_labels_add_operation(mt_labels *labels, mt_label *label, mt_label_operation operation);

void mt_labels_free(mt_labels *labels);

#endif
