/* Puts in words why a job does not get on. */
#ifndef MT_REPORT_STATUS_CAUSE_H
#define MT_REPORT_STATUS_CAUSE_H

#include "report/status/scene.h"

/* As mt_status_explain gives them. */
mt_status mt_cause_tell(const mt_scene *scene, char **sentences);

#endif
