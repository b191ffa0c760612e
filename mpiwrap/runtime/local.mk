noinst_LTLIBRARIES += libruntime.la
libruntime_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include
libruntime_la_SOURCES = mpiwrap/runtime/call.h mpiwrap/runtime/state.h \
	mpiwrap/runtime/sampling.c mpiwrap/runtime/sites.c \
	mpiwrap/runtime/counters.c mpiwrap/runtime/counters.h \
	mpiwrap/runtime/define.c mpiwrap/runtime/define.h \
	mpiwrap/runtime/directory.c mpiwrap/runtime/directory.h \
	mpiwrap/runtime/farewell.c mpiwrap/runtime/farewell.h \
	mpiwrap/runtime/fold.c mpiwrap/runtime/fold.h \
	mpiwrap/runtime/heartbeat.c mpiwrap/runtime/heartbeat.h \
	mpiwrap/runtime/identity.c mpiwrap/runtime/identity.h \
	mpiwrap/runtime/lifecycle.c mpiwrap/runtime/lifecycle.h \
	mpiwrap/runtime/pause.c mpiwrap/runtime/pause.h \
	mpiwrap/runtime/readings.c mpiwrap/runtime/readings.h \
	mpiwrap/runtime/regions.c mpiwrap/runtime/regions.h \
	mpiwrap/runtime/section.c mpiwrap/runtime/section.h \
	mpiwrap/runtime/slow_call.c mpiwrap/runtime/slow_call.h \
	mpiwrap/runtime/spool.c mpiwrap/runtime/spool.h \
	mpiwrap/runtime/stream.c mpiwrap/runtime/stream.h \
	mpiwrap/runtime/threads.c mpiwrap/runtime/threads.h
