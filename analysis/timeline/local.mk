noinst_LTLIBRARIES += libtimeline.la
libtimeline_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
# Rows are filled in as structs and packed as words. Reading freshly stored fields as one vector
# stalls the processor.
libtimeline_la_CFLAGS = $(AM_CFLAGS) -fno-strict-aliasing -fno-tree-slp-vectorize
libtimeline_la_LIBADD = -lm
libtimeline_la_SOURCES = \
	analysis/timeline/blame/blame.c analysis/timeline/blame/blame.h \
	analysis/timeline/blame/endings.c analysis/timeline/blame/endings.h \
	analysis/timeline/blame/history.c analysis/timeline/blame/history.h \
	analysis/timeline/blame/origin.h \
	analysis/timeline/blame/sums.c analysis/timeline/blame/sums.h \
	analysis/timeline/clocks/clocks.c analysis/timeline/clocks/clocks.h \
	analysis/timeline/clocks/collectives.c analysis/timeline/clocks/collectives.h \
	analysis/timeline/clocks/constraints.c analysis/timeline/clocks/constraints.h \
	analysis/timeline/clocks/fit.c analysis/timeline/clocks/fit.h \
	analysis/timeline/clocks/node_pair.c analysis/timeline/clocks/node_pair.h \
	analysis/timeline/contrast/contrast.c analysis/timeline/contrast/contrast.h \
	analysis/timeline/contrast/descent.c analysis/timeline/contrast/descent.h \
	analysis/timeline/contrast/frame_order.c analysis/timeline/contrast/frame_order.h \
	analysis/timeline/contrast/rounding.c analysis/timeline/contrast/rounding.h \
	analysis/timeline/contrast/rows.h \
	analysis/timeline/culprits/culprits.c analysis/timeline/culprits/culprits.h \
	analysis/timeline/culprits/delays.c analysis/timeline/culprits/delays.h \
	analysis/timeline/culprits/lone.c analysis/timeline/culprits/lone.h \
	analysis/timeline/culprits/recent.c analysis/timeline/culprits/recent.h \
	analysis/timeline/engine/batch.c analysis/timeline/engine/batch.h \
	analysis/timeline/engine/partition.c analysis/timeline/engine/partition.h \
	analysis/timeline/engine/ring.h \
	analysis/timeline/engine/scratch.c analysis/timeline/engine/scratch.h \
	analysis/timeline/engine/shuffle.c analysis/timeline/engine/shuffle.h \
	analysis/timeline/engine/shuffle_reader.c analysis/timeline/engine/shuffle_reader.h \
	analysis/timeline/engine/shuffle_writer.c analysis/timeline/engine/shuffle_writer.h \
	analysis/timeline/engine/step.c analysis/timeline/engine/step.h \
	analysis/timeline/loop/bursts.c analysis/timeline/loop/bursts.h \
	analysis/timeline/loop/excess.c analysis/timeline/loop/excess.h \
	analysis/timeline/loop/homes.c analysis/timeline/loop/homes.h \
	analysis/timeline/loop/left_out.c analysis/timeline/loop/left_out.h \
	analysis/timeline/loop/levels.c analysis/timeline/loop/levels.h \
	analysis/timeline/loop/loop.c analysis/timeline/loop/loop.h \
	analysis/timeline/loop/median.h \
	analysis/timeline/loop/nesting.c analysis/timeline/loop/nesting.h \
	analysis/timeline/loop/outliers.c analysis/timeline/loop/outliers.h \
	analysis/timeline/loop/pace.c analysis/timeline/loop/pace.h \
	analysis/timeline/loop/periods.c analysis/timeline/loop/periods.h \
	analysis/timeline/loop/steps.c analysis/timeline/loop/steps.h \
	analysis/timeline/loop/symbols.c analysis/timeline/loop/symbols.h \
	analysis/timeline/match/channels.c analysis/timeline/match/channels.h \
	analysis/timeline/match/match.c analysis/timeline/match/match.h \
	analysis/timeline/match/message_end.h \
	analysis/timeline/match/messages.c analysis/timeline/match/messages.h \
	analysis/timeline/match/pair.c analysis/timeline/match/pair.h \
	analysis/timeline/notes.c analysis/timeline/notes.h \
	analysis/timeline/pass.c analysis/timeline/pass.h \
	analysis/timeline/path/path.c analysis/timeline/path/path.h \
	analysis/timeline/ranks/input.h \
	analysis/timeline/ranks/kept.c analysis/timeline/ranks/kept.h \
	analysis/timeline/ranks/maps.c analysis/timeline/ranks/maps.h \
	analysis/timeline/ranks/moment.h \
	analysis/timeline/ranks/ranks.c analysis/timeline/ranks/ranks.h \
	analysis/timeline/ranks/sample.h \
	analysis/timeline/ranks/span.h \
	analysis/timeline/replay/balance.c analysis/timeline/replay/balance.h \
	analysis/timeline/replay/ideal.c analysis/timeline/replay/ideal.h \
	analysis/timeline/replay/replay.c analysis/timeline/replay/replay.h \
	analysis/timeline/replay/results.c analysis/timeline/replay/results.h \
	analysis/timeline/replay/transfer.h \
	analysis/timeline/replay/variants.h \
	analysis/timeline/replay/work.h \
	analysis/timeline/scan/calls.c analysis/timeline/scan/calls.h \
	analysis/timeline/scan/collectives.c analysis/timeline/scan/collectives.h \
	analysis/timeline/scan/ending.c analysis/timeline/scan/ending.h \
	analysis/timeline/scan/messages.c analysis/timeline/scan/messages.h \
	analysis/timeline/scan/one_sided.c analysis/timeline/scan/one_sided.h \
	analysis/timeline/scan/regions.c analysis/timeline/scan/regions.h \
	analysis/timeline/scan/scan.c analysis/timeline/scan/scan.h \
	analysis/timeline/scan/sites.c analysis/timeline/scan/sites.h \
	analysis/timeline/scan/stacks.c analysis/timeline/scan/stacks.h \
	analysis/timeline/scan/thinning.c analysis/timeline/scan/thinning.h \
	analysis/timeline/shares/bins.c analysis/timeline/shares/bins.h \
	analysis/timeline/shares/shares.c analysis/timeline/shares/shares.h \
	analysis/timeline/survey/loads.c analysis/timeline/survey/loads.h \
	analysis/timeline/survey/savings.c analysis/timeline/survey/savings.h \
	analysis/timeline/survey/survey.c analysis/timeline/survey/survey.h \
	analysis/timeline/tables/tables.c analysis/timeline/tables/tables.h \
	analysis/timeline/timeline.c analysis/timeline/timeline.h \
	analysis/timeline/waits/collectives.c analysis/timeline/waits/collectives.h \
	analysis/timeline/waits/dependency.h \
	analysis/timeline/waits/locks.c analysis/timeline/waits/locks.h \
	analysis/timeline/waits/need.h \
	analysis/timeline/waits/open_call.h \
	analysis/timeline/waits/outcome.h \
	analysis/timeline/waits/sweep.c analysis/timeline/waits/sweep.h \
	analysis/timeline/waits/targets.c analysis/timeline/waits/targets.h \
	analysis/timeline/waits/topologies.c analysis/timeline/waits/topologies.h \
	analysis/timeline/waits/unfinished.c analysis/timeline/waits/unfinished.h

include analysis/timeline/engine/team.mk

# Writes traces that no program made, for tests/support/synthetic.py and tests/bench/merge.py.
check_PROGRAMS += tests/analysis/synthetic/synthesize
tests_analysis_synthetic_synthesize_SOURCES = tests/analysis/synthetic/author.c \
	tests/analysis/synthetic/author.h tests/analysis/synthetic/halo.c \
	tests/analysis/synthetic/script.c
tests_analysis_synthetic_synthesize_LDADD = libtrace.la libbase.la

if CMOCKA
check_PROGRAMS += tests/unit/test_shuffle
TESTS += tests/unit/test_shuffle
tests_unit_test_shuffle_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(CMOCKA_CFLAGS)
tests_unit_test_shuffle_LDADD = libtimeline.la libbase.la $(CMOCKA_LIBS)
endif
