# Starts once for each rank, so it links no large library: loading HDF5 takes tens of milliseconds.
bin_PROGRAMS += mpitally
mpitally_SOURCES = analysis/cli/front/main.c mpiwrap/launch/record/record.h \
	mpiwrap/launch/record/record.c mpiwrap/launch/record/preload.c mpiwrap/launch/record/program.c \
	mpiwrap/launch/record/preload.h mpiwrap/launch/record/program.h mpiwrap/launch/environment.h
mpitally_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis -I$(srcdir)/mpiwrap
mpitally_LDADD = libbase.la
