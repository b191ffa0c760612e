noinst_LTLIBRARIES += libruntime.la
libruntime_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include
libruntime_la_SOURCES = mpiwrap/runtime/budget.h \
	mpiwrap/runtime/call.h \
	mpiwrap/runtime/cpu_list.c mpiwrap/runtime/cpu_list.h \
	mpiwrap/runtime/lifecycle.c mpiwrap/runtime/lifecycle.h \
	mpiwrap/runtime/passes_on.h \
	mpiwrap/runtime/recorder.h \
	mpiwrap/runtime/section.c mpiwrap/runtime/section.h \
	mpiwrap/runtime/state.c mpiwrap/runtime/state.h \
	mpiwrap/runtime/calls/code_files.c mpiwrap/runtime/calls/code_files.h \
	mpiwrap/runtime/calls/frames.c mpiwrap/runtime/calls/frames.h \
	mpiwrap/runtime/calls/nesting.c mpiwrap/runtime/calls/nesting.h \
	mpiwrap/runtime/calls/overlap.h \
	mpiwrap/runtime/calls/pause.c mpiwrap/runtime/calls/pause.h \
	mpiwrap/runtime/calls/repeats.h \
	mpiwrap/runtime/calls/sampling.c mpiwrap/runtime/calls/sampling.h \
	mpiwrap/runtime/calls/sites.c mpiwrap/runtime/calls/sites.h \
	mpiwrap/runtime/calls/slow_call.c mpiwrap/runtime/calls/slow_call.h \
	mpiwrap/runtime/calls/steps.h \
	mpiwrap/runtime/counters/counters.c mpiwrap/runtime/counters/counters.h \
	mpiwrap/runtime/counters/events.c mpiwrap/runtime/counters/events.h \
	mpiwrap/runtime/counters/usage.c mpiwrap/runtime/counters/usage.h \
	mpiwrap/runtime/spool/define.c mpiwrap/runtime/spool/define.h \
	mpiwrap/runtime/spool/excerpts.c mpiwrap/runtime/spool/excerpts.h \
	mpiwrap/runtime/spool/fold.c mpiwrap/runtime/spool/fold.h \
	mpiwrap/runtime/spool/readings.c mpiwrap/runtime/spool/readings.h \
	mpiwrap/runtime/spool/shares.h \
	mpiwrap/runtime/spool/stream.c mpiwrap/runtime/spool/stream.h \
	mpiwrap/runtime/threads/list.c mpiwrap/runtime/threads/list.h \
	mpiwrap/runtime/threads/own.c mpiwrap/runtime/threads/own.h \
	mpiwrap/runtime/threads/region_names.c mpiwrap/runtime/threads/region_names.h \
	mpiwrap/runtime/threads/thread.c mpiwrap/runtime/threads/thread.h \
	mpiwrap/runtime/threads/visits.c mpiwrap/runtime/threads/visits.h

include mpiwrap/runtime/node/local.mk
include mpiwrap/runtime/run/local.mk
include mpiwrap/runtime/spool/file.mk
include mpiwrap/runtime/unwind/local.mk
include mpiwrap/runtime/probes/local.mk
include mpiwrap/runtime/stacks/local.mk
