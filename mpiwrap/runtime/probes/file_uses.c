#include "runtime/probes/file_uses.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/probes/files.h"
#include "trace/spool/format.h"

static mt_file_counts collected[MT_MOST_FILE_ROWS];

static mt_file_counts minus(const mt_file_counts *a, const mt_file_counts *b)
{
    return (mt_file_counts){a->opens - b->opens,           a->reads - b->reads,
                            a->writes - b->writes,         a->syncs - b->syncs,
                            a->bytes_read - b->bytes_read, a->bytes_written - b->bytes_written,
                            a->ticks - b->ticks,           a->mpi_ticks - b->mpi_ticks};
}

/* A call notes its time before it counts, so counts that come without a start are the last call's.
 */
void mt_file_uses_collect(void (*take)(const mt_file_use_body *use, uint64_t end))
{
    mt_file *file;
    for (size_t i = 0; (file = mt_file_at(i)); i++) {
        mt_file_counts counts = mt_file_counts_of(file);
        if (!file->last_use || memcmp(&counts, &collected[i], sizeof counts) == 0)
            continue;
        uint64_t start = atomic_exchange(&file->first_use, 0), end = MAX(file->last_use, start);
        take(&(mt_file_use_body){mt_spool_checksum(file->path, strlen(file->path)),
                                 start ? start : end, minus(&counts, &collected[i])},
             end);
        collected[i] = counts;
    }
}
