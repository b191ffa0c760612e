# Runs, the names of call sites, and a job's tables. It brings all the layers below it.
noinst_LTLIBRARIES += libmodel.la
libmodel_la_SOURCES = \
	analysis/model/address_map.c analysis/model/address_map.h \
	analysis/model/callers.c analysis/model/callers.h \
	analysis/model/code.h analysis/model/columns.h \
	analysis/model/file_sums.c analysis/model/file_sums.h \
	analysis/model/finalizing.c analysis/model/finalizing.h \
	analysis/model/fold.c analysis/model/fold.h \
	analysis/model/fold_code.c analysis/model/fold_code.h \
	analysis/model/fold_counters.c analysis/model/fold_counters.h \
	analysis/model/fold_sites.c analysis/model/fold_sites.h \
	analysis/model/fold_state.h \
	analysis/model/fold_traffic.c analysis/model/fold_traffic.h \
	analysis/model/frame_index.c analysis/model/frame_index.h \
	analysis/model/frames.c analysis/model/frames.h \
	analysis/model/gaps.c analysis/model/gaps.h \
	analysis/model/groups.c analysis/model/groups.h \
	analysis/model/hotspots.c analysis/model/hotspots.h \
	analysis/model/index.c analysis/model/index.h \
	analysis/model/job.c analysis/model/job.h \
	analysis/model/merge.c analysis/model/merge.h \
	analysis/model/open.c \
	analysis/model/origin.c analysis/model/origin.h \
	analysis/model/output.c analysis/model/output.h \
	analysis/model/path_waits.c analysis/model/path_waits.h \
	analysis/model/place.c analysis/model/place.h \
	analysis/model/rank_list.c analysis/model/rank_list.h \
	analysis/model/rank_metrics.c analysis/model/rank_metrics.h \
	analysis/model/rank_summary.c analysis/model/rank_summary.h \
	analysis/model/rates.c analysis/model/rates.h \
	analysis/model/run.c analysis/model/run.h \
	analysis/model/scratch.c analysis/model/scratch.h \
	analysis/model/shapes.c analysis/model/shapes.h \
	analysis/model/store.c analysis/model/store.h \
	analysis/model/store_code.c analysis/model/store_code.h \
	analysis/model/symbols.c analysis/model/symbols.h \
	analysis/model/thread_use.c analysis/model/thread_use.h \
	analysis/model/timeline_input.c analysis/model/timeline_input.h \
	analysis/model/times.c analysis/model/times.h
libmodel_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(DW_CFLAGS)
libmodel_la_LIBADD = libtimeline.la libspool.la libtrace.la libbase.la $(DW_LIBS) -lstdc++

include analysis/model/symbols.mk
include analysis/model/window/local.mk
