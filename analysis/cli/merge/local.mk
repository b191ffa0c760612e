libcommands_la_SOURCES += analysis/cli/merge/merge.c analysis/cli/merge/merge.h \
	analysis/cli/merge/launched.c analysis/cli/merge/launched.h \
	analysis/cli/merge/mpi_library.c analysis/cli/merge/mpi_library.h \
	analysis/cli/merge/mpi_transport.h

analysis/cli/merge/mpi_directories.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' \
	    MT_OPENMPI_LIBDIR "$(OPENMPI_LIBDIR)" MT_MPICH_LIBDIR "$(MPICH_LIBDIR)" >$@
BUILT_SOURCES += analysis/cli/merge/mpi_directories.h
CLEANFILES += analysis/cli/merge/mpi_directories.h

transportdir = $(pkglibexecdir)
transport_LTLIBRARIES =
transport_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/analysis

if WITH_OPENMPI
transport_LTLIBRARIES += merge-openmpi.la
merge_openmpi_la_SOURCES = analysis/cli/merge/mpi_transport.c
merge_openmpi_la_CPPFLAGS = $(transport_cppflags) $(OPENMPI_CFLAGS)
merge_openmpi_la_LDFLAGS = -module -avoid-version
endif

if WITH_MPICH
transport_LTLIBRARIES += merge-mpich.la
merge_mpich_la_SOURCES = analysis/cli/merge/mpi_transport.c
merge_mpich_la_CPPFLAGS = $(transport_cppflags) $(MPICH_CFLAGS)
merge_mpich_la_LDFLAGS = -module -avoid-version
endif
