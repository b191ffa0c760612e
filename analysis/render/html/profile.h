/* Where the time went in the program: flame graphs and source lines. */
#ifndef MT_RENDER_HTML_PROFILE_H
#define MT_RENDER_HTML_PROFILE_H

#include "render/html/code.h"
#include "views/charts/flame.h"
#include "views/charts/focus.h"

/* The job's, then each rank's; none if the job has no stacks. */
json_t *mt_html_flames(const mt_flame_maker *maker, const mt_focus *focus, int halvings,
                       mt_html_code *code);

/* One rank's, in as much detail as the job's. */
json_t *mt_html_flame(const mt_flame_maker *maker, const mt_job_rank *rank, mt_html_code *code);

json_t *mt_html_listings(bool with_text, int halvings, mt_html_code *code);

#endif
