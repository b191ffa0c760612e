/* The frames and routines that a part of the page refers to. A job's tree may be much larger. */
#ifndef MT_RENDER_HTML_CODE_H
#define MT_RENDER_HTML_CODE_H

#include "render/html/json.h"

/* Begin with the job. */
typedef struct {
    const mt_job *job;
    MT_ARRAY(bool) frames, routines;
    bool has_failed;
} mt_html_code;

/* Each returns its argument. A frame brings its callers. */
int32_t mt_html_use_frame(mt_html_code *code, int32_t frame);
int32_t mt_html_use_routine(mt_html_code *code, int32_t routine);

/* Lists those that were used, and frees the rest. */
json_t *mt_html_code_end(mt_html_code *code);

#endif
