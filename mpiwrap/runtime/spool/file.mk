libruntime_la_SOURCES += mpiwrap/runtime/own_thread.h \
	mpiwrap/runtime/storage.c mpiwrap/runtime/storage.h \
	mpiwrap/runtime/spool/disk.c mpiwrap/runtime/spool/disk.h \
	mpiwrap/runtime/helper/client.c mpiwrap/runtime/helper/client.h \
	mpiwrap/runtime/spool/file.c mpiwrap/runtime/spool/file.h \
	mpiwrap/runtime/spool/heartbeat.c mpiwrap/runtime/spool/heartbeat.h \
	mpiwrap/runtime/exit_pack.c mpiwrap/runtime/exit_pack.h mpiwrap/runtime/exit_wait.h

pkglibexec_PROGRAMS += mpitally-exit
mpitally_exit_SOURCES = mpiwrap/runtime/exit_main.c
mpitally_exit_LDADD = libbase.la
mpitally_exit_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap
