/* One row, as the attributes of the group schema->name ("/" for the file's own). */
#ifndef MT_TRACE_RECORD_H
#define MT_TRACE_RECORD_H

#include "base/pool.h"
#include "trace/schema.h"

mt_status mt_record_write(mt_file *file, const mt_schema *schema, const void *row);
mt_status mt_record_read(mt_file *file, const mt_schema *schema, mt_text_pool **texts, void *row);

#endif
