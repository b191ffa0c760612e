/* What some ranks did in a stretch of time: calls, regions, samples, counters and messages. */
#ifndef MT_RENDER_HTML_DETAIL_H
#define MT_RENDER_HTML_DETAIL_H

#include "render/html/code.h"
#include "views/charts/focus.h"
#include "views/charts/trace.h"

typedef struct {
    mt_frame_index *frames;
    mt_focus focus;
    mt_span span;
    int halvings; /* of the most that it holds */
} mt_detail_request;

json_t *mt_html_detail(const mt_detail_request *request, mt_html_code *code);

#endif
