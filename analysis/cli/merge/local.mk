libcommands_la_SOURCES += analysis/cli/merge/merge.c

if MPI
pkglibexec_PROGRAMS += mpitally-merge
mpitally_merge_SOURCES = analysis/cli/merge/parallel_merge.c
mpitally_merge_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(MPI_CFLAGS)
mpitally_merge_LDADD = libcommands.la $(command_libraries) $(MPI_LIBS)
endif
