/* A part of the critical path as cells. */
#ifndef MT_VIEWS_PATH_H
#define MT_VIEWS_PATH_H

#include "views/report.h"
#include "views/rows.h"

#define MT_PATH_COLUMNS(compute_meaning)                                                           \
    MT_VIEW_COLUMN("seconds", SECONDS, "its time on the path"),                                    \
        MT_VIEW_COLUMN("compute_seconds", SECONDS, compute_meaning),                               \
        MT_VIEW_COLUMN("mpi_seconds", SECONDS, "the part in MPI"),                                 \
        MT_VIEW_COLUMN("share", SHARE, "its time / the path's length")

#define MT_PATH_CELLS(report, part)                                                                \
    mt_cell_ns(mt_plus((part)->compute_ns, (part)->mpi_ns)), mt_cell_ns((part)->compute_ns),       \
        mt_cell_ns((part)->mpi_ns),                                                                \
        mt_cell_ratio(mt_plus((part)->compute_ns, (part)->mpi_ns), (report)->path_ns)

#endif
