noinst_LTLIBRARIES += libwrap_launch.la
libwrap_launch_la_SOURCES = mpiwrap/launch/environment.h \
	mpiwrap/launch/launch.c mpiwrap/launch/launch.h \
	mpiwrap/launch/module.c mpiwrap/launch/module.h \
	mpiwrap/launch/other_mpi.c mpiwrap/launch/other_mpi.h \
	mpiwrap/launch/preload.c mpiwrap/launch/preload.h \
	mpiwrap/launch/spawn.c mpiwrap/launch/spawn.h \
	mpiwrap/launch/witness.c mpiwrap/launch/witness.h
libwrap_launch_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap $(MPI_CFLAGS)
