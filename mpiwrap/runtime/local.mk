noinst_LTLIBRARIES += libruntime.la
libruntime_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include
libruntime_la_SOURCES = mpiwrap/runtime/call.h \
	mpiwrap/runtime/state.h \
	mpiwrap/runtime/lifecycle.c mpiwrap/runtime/lifecycle.h \
	mpiwrap/runtime/section.c mpiwrap/runtime/section.h \
	mpiwrap/runtime/counters/counters.c mpiwrap/runtime/counters/counters.h \
	mpiwrap/runtime/counters/sampling.c \
	mpiwrap/runtime/spool/define.c mpiwrap/runtime/spool/define.h \
	mpiwrap/runtime/spool/fold.c mpiwrap/runtime/spool/fold.h \
	mpiwrap/runtime/spool/readings.c mpiwrap/runtime/spool/readings.h \
	mpiwrap/runtime/spool/stream.c mpiwrap/runtime/spool/stream.h \
	mpiwrap/runtime/threads/pause.c mpiwrap/runtime/threads/pause.h \
	mpiwrap/runtime/threads/regions.c mpiwrap/runtime/threads/regions.h \
	mpiwrap/runtime/threads/sites.c \
	mpiwrap/runtime/threads/slow_call.c mpiwrap/runtime/threads/slow_call.h \
	mpiwrap/runtime/threads/threads.c mpiwrap/runtime/threads/threads.h

include mpiwrap/runtime/node/local.mk
include mpiwrap/runtime/run/local.mk
include mpiwrap/runtime/spool/file.mk
