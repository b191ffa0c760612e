noinst_LTLIBRARIES += libwrap_launch.la
libwrap_launch_la_SOURCES = mpiwrap/launch/environment.h mpiwrap/launch/spawn.c mpiwrap/launch/spawn.h
libwrap_launch_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap $(MPI_CFLAGS)
