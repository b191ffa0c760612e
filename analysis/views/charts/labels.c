#include "views/charts/labels.h"

#include "base/rows.h"

mt_status mt_labels_name(mt_labels *labels, const char *text, int32_t site, int32_t *row)
{
    size_t found;
    MT_TRY(mt_index_find(&labels->name_rows, &found, "%d" MT_AND "%s", site, text));
    *row = (int32_t)found;
    if (found < labels->names.count)
        return MT_OK;
    const char *kept = mt_pool_copy(&labels->texts, text, SIZE_MAX);
    return kept ? MT_APPEND(&labels->names, kept, site) : mt_fail_memory();
}

mt_status mt_labels_find(mt_labels *labels, mt_label label, int32_t *row)
{
    mt_label_entry *entry = mt_hash_at(&labels->rows, label);
    if (!entry)
        return mt_fail_memory();
    if (labels->rows.count > labels->list.count) {
        entry->row = (int32_t)labels->list.count;
        if (!mt_array_push(&labels->list))
            return mt_fail_memory();
        labels->list.rows[entry->row] = label;
    }
    *row = entry->row;
    return MT_OK;
}

mt_status mt_labels_add_operation(mt_labels *labels, mt_label *label, mt_label_operation operation)
{
    if (label->operations++ >= MT_MAX_LABEL_OPERATIONS)
        return MT_OK;
    operation.before = label->last_operation;
    mt_label_operation_entry *entry = mt_hash_at(&labels->operation_rows, operation);
    if (!entry)
        return mt_fail_memory();
    if (labels->operation_rows.count > labels->operations.count) {
        entry->row = (int32_t)labels->operations.count;
        if (!mt_array_push(&labels->operations))
            return mt_fail_memory();
        labels->operations.rows[entry->row] = operation;
    }
    label->last_operation = entry->row;
    return MT_OK;
}

void mt_labels_free(mt_labels *labels)
{
    free(labels->names.rows);
    free(labels->operations.rows);
    free(labels->list.rows);
    mt_index_free(&labels->name_rows);
    mt_hash_free(&labels->operation_rows);
    mt_hash_free(&labels->rows);
    mt_pool_free(&labels->texts);
}
