#include "timeline/engine/partition.h"

#include <stdlib.h>
#include <string.h>

void mt_partition_divide(int32_t first, int32_t end, const int64_t *weights, int32_t parts,
                         int32_t *firsts)
{
    double total = 0, passed = 0;
    for (int32_t row = first; row < end; row++)
        total += (double)weights[row];
    int32_t row = first;
    for (int32_t part = 0; part < parts; part++) {
        while (row < end && passed + (double)weights[row] / 2 < total * part / parts)
            passed += (double)weights[row++];
        firsts[part] = row;
    }
    firsts[parts] = end;
}

mt_status mt_copy_from_root(const mt_team *team, void *data, size_t size)
{
    mt_bytes bytes = {data, size};
    MT_TRY(mt_team_broadcast(team, &bytes));
    if (team->process != 0) {
        memcpy(data, bytes.data, size);
        free(bytes.data);
    }
    return MT_OK;
}

typedef struct {
    const int32_t *firsts;
    char *rows;
    size_t row_size;
} partition;

static char *part_of(const partition *array, int64_t process)
{
    return array->rows + (size_t)array->firsts[process] * array->row_size;
}

static mt_status write_part(void *context, int64_t process, mt_bytes *bytes)
{
    bytes->size = (size_t)(part_of(context, process + 1) - part_of(context, process));
    if (!(bytes->data = malloc(bytes->size + 1)))
        return mt_fail_memory();
    memcpy(bytes->data, part_of(context, process), bytes->size);
    return MT_OK;
}

static mt_status read_part(void *context, int64_t process, mt_bytes bytes)
{
    if (bytes.size)
        memcpy(part_of(context, process), bytes.data, bytes.size);
    return MT_OK;
}

mt_status mt_partition_share(const mt_team *team, const int32_t *firsts, void *rows,
                             size_t row_size)
{
    partition array = {firsts, rows, row_size};
    if (team->processes == 1)
        return MT_OK;
    MT_TRY(mt_team_map(team, NULL, team->processes, write_part, read_part, &array));
    return mt_copy_from_root(team, rows, (size_t)firsts[team->processes] * row_size);
}
