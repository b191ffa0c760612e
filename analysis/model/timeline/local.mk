noinst_LTLIBRARIES += libtimeline.la
libtimeline_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
# Rows are filled in as structs and packed as words. Reading freshly stored fields as one vector
# stalls the processor.
libtimeline_la_CFLAGS = $(AM_CFLAGS) -fno-strict-aliasing -fno-tree-slp-vectorize
libtimeline_la_LIBADD = -lm
libtimeline_la_SOURCES = \
	analysis/model/timeline/batch.c analysis/model/timeline/batch.h \
	analysis/model/timeline/blame.c analysis/model/timeline/blame.h \
	analysis/model/timeline/bounds.c analysis/model/timeline/bounds.h \
	analysis/model/timeline/clocks.c analysis/model/timeline/collectives.c \
	analysis/model/timeline/heap.h analysis/model/timeline/inbox.c \
	analysis/model/timeline/ledger.c analysis/model/timeline/ledger.h \
	analysis/model/timeline/mail.c analysis/model/timeline/mail.h \
	analysis/model/timeline/match.c analysis/model/timeline/merge.c \
	analysis/model/timeline/merge.h analysis/model/timeline/messages.c \
	analysis/model/timeline/outbox.c analysis/model/timeline/outcome.h \
	analysis/model/timeline/path.c analysis/model/timeline/plan.c \
	analysis/model/timeline/regions.c analysis/model/timeline/regions.h \
	analysis/model/timeline/ring.h analysis/model/timeline/scan.c \
	analysis/model/timeline/scan.h analysis/model/timeline/scan_calls.c \
	analysis/model/timeline/scan_ops.c analysis/model/timeline/scratch.c \
	analysis/model/timeline/scratch.h analysis/model/timeline/shares.c \
	analysis/model/timeline/stretches.c analysis/model/timeline/sweep.c \
	analysis/model/timeline/sweep.h analysis/model/timeline/tables.c \
	analysis/model/timeline/tally.c analysis/model/timeline/team.c \
	analysis/model/timeline/team.h analysis/model/timeline/timeline.h \
	analysis/model/timeline/waits.c

if MPI
pkglibexec_PROGRAMS += mpitally-merge
mpitally_merge_SOURCES = analysis/cli/parallel_merge.c
mpitally_merge_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(MPI_CFLAGS)
mpitally_merge_LDADD = libcommands.la libreport.la libmodel.la $(MPI_LIBS)
endif

# Writes traces that no program made, for tests/support/synthetic.py and tests/bench/merge.py.
check_PROGRAMS += tests/analysis/synthetic/synthesize
tests_analysis_synthetic_synthesize_SOURCES = tests/analysis/synthetic/author.c \
	tests/analysis/synthetic/author.h tests/analysis/synthetic/halo.c \
	tests/analysis/synthetic/script.c
tests_analysis_synthetic_synthesize_LDADD = libtrace.la libbase.la

if CMOCKA
check_PROGRAMS += tests/unit/test_mail
TESTS += tests/unit/test_mail
tests_unit_test_mail_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(CMOCKA_CFLAGS)
tests_unit_test_mail_LDADD = libtimeline.la libbase.la $(CMOCKA_LIBS)
endif
