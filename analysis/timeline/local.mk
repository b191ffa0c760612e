noinst_LTLIBRARIES += libtimeline.la
libtimeline_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
# Rows are filled in as structs and packed as words. Reading freshly stored fields as one vector
# stalls the processor.
libtimeline_la_CFLAGS = $(AM_CFLAGS) -fno-strict-aliasing -fno-tree-slp-vectorize
libtimeline_la_LIBADD = -lm
libtimeline_la_SOURCES = \
	analysis/timeline/batch.c analysis/timeline/batch.h \
	analysis/timeline/blame.c analysis/timeline/blame.h \
	analysis/timeline/bounds.c analysis/timeline/bounds.h \
	analysis/timeline/clocks.c analysis/timeline/collectives.c \
	analysis/timeline/inbox.c \
	analysis/timeline/ledger.c analysis/timeline/ledger.h \
	analysis/timeline/mail.c analysis/timeline/mail.h \
	analysis/timeline/match.c analysis/timeline/merge.c \
	analysis/timeline/merge.h analysis/timeline/messages.c \
	analysis/timeline/outbox.c analysis/timeline/outcome.h \
	analysis/timeline/path.c analysis/timeline/plan.c \
	analysis/timeline/regions.c analysis/timeline/regions.h \
	analysis/timeline/ring.h analysis/timeline/scan.c \
	analysis/timeline/scan.h analysis/timeline/scan_calls.c \
	analysis/timeline/scan_ops.c analysis/timeline/scratch.c \
	analysis/timeline/scratch.h analysis/timeline/shares.c \
	analysis/timeline/stretches.c analysis/timeline/sweep.c \
	analysis/timeline/sweep.h analysis/timeline/tables.c \
	analysis/timeline/tally.c  \
	analysis/timeline/timeline.h \
	analysis/timeline/waits.c

include analysis/timeline/engine/team.mk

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
