# Starts once for each rank, so it links no large library: loading HDF5 takes tens of milliseconds.
bin_PROGRAMS += mpitally
mpitally_SOURCES = analysis/cli/front/main.c analysis/cli/front/front.h \
	analysis/cli/front/record.c analysis/cli/front/preload.c analysis/cli/front/program.c \
	mpiwrap/launch/environment.h
mpitally_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis -I$(srcdir)/mpiwrap
mpitally_LDADD = libbase.la
