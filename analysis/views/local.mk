# A line for each table, in the order of `query --help` and of the terminal's report.
view_tables = \
	analysis/views/tables/summary.c \
	analysis/views/tables/findings.c \
	analysis/views/tables/losses.c \
	analysis/views/tables/notes.c \
	analysis/views/tables/endings.c \
	analysis/views/tables/ranks.c \
	analysis/views/tables/hotspots.c \
	analysis/views/tables/hotspot_totals.c \
	analysis/views/tables/stacks.c \
	analysis/views/tables/time.c \
	analysis/views/tables/calls.c \
	analysis/views/tables/functions.c \
	analysis/views/tables/sites.c \
	analysis/views/tables/paths.c \
	analysis/views/tables/callers.c \
	analysis/views/tables/files.c \
	analysis/views/tables/file_totals.c \
	analysis/views/tables/memory.c \
	analysis/views/tables/matrix.c \
	analysis/views/tables/sizes.c \
	analysis/views/tables/regions.c \
	analysis/views/tables/region_totals.c \
	analysis/views/tables/threads.c \
	analysis/views/tables/communicators.c \
	analysis/views/tables/pending.c \
	analysis/views/tables/counters.c \
	analysis/views/tables/network.c \
	analysis/views/tables/events.c \
	analysis/views/tables/interconnect.c \
	analysis/views/tables/devices.c \
	analysis/views/tables/nodes.c \
	analysis/views/tables/rates.c \
	analysis/views/tables/function_counters.c \
	analysis/views/tables/site_counters.c \
	analysis/views/tables/region_counters.c \
	analysis/views/tables/waits.c \
	analysis/views/tables/origins.c \
	analysis/views/tables/culprits.c \
	analysis/views/tables/iterations.c \
	analysis/views/tables/critical_path.c \
	analysis/views/tables/critical_sites.c \
	analysis/views/tables/critical_segments.c \
	analysis/views/tables/messages.c \
	analysis/views/tables/clocks.c

analysis/views/registry.c: analysis/views/local.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    $(write_registry) views/view.h mt_view view mt_views $(view_tables) >$@.tmp && mv $@.tmp $@
CLEANFILES += analysis/views/registry.c

noinst_LTLIBRARIES += libviews.la
libviews_la_SOURCES = $(view_tables) analysis/views/call_times.c analysis/views/call_times.h \
	analysis/views/cell.h analysis/views/event_cells.c analysis/views/event_cells.h \
	analysis/views/code_cells.c analysis/views/code_cells.h \
	analysis/views/path_sums.c analysis/views/path_sums.h \
	analysis/views/program_lines.c analysis/views/program_lines.h \
	analysis/views/diff/call_tree.c analysis/views/diff/call_tree.h \
	analysis/views/figures.c analysis/views/figures.h analysis/views/headlines.c \
	analysis/views/headlines.h analysis/views/lines.c analysis/views/lines.h \
	analysis/views/path.h analysis/views/places.h analysis/views/query.c analysis/views/query.h \
	analysis/views/ranking.c analysis/views/ranking.h analysis/views/report.c \
	analysis/views/report.h analysis/views/rows.c analysis/views/rows.h analysis/views/view.h \
	analysis/views/diff/changes.c analysis/views/diff/changes.h analysis/views/diff/diff.c \
	analysis/views/diff/diff.h
nodist_libviews_la_SOURCES = analysis/views/registry.c
libviews_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis

include analysis/views/charts/local.mk
