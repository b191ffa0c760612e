/* The former names of rank_metrics.h. */
#ifndef MT_MODEL_LOAD_H
#define MT_MODEL_LOAD_H

#include "model/rank_metrics.h"

#define mt_load mt_rank_metrics
#define mt_loads mt_rank_metrics_list
#define mt_loads_make mt_rank_metrics_make
#define mt_load_stolen_ns mt_rank_metrics_stolen_ns
#define mt_loads_instructions_per_cycle mt_rank_metrics_ipc

#endif
