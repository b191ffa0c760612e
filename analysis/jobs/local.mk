# A centre's logs: their summaries, and the listing of them all.
noinst_LTLIBRARIES += libjobs.la
libjobs_la_SOURCES = analysis/jobs/cache.c analysis/jobs/cache.h \
	analysis/jobs/centre.c analysis/jobs/centre.h \
	analysis/jobs/listing.h \
	analysis/jobs/log_directory.c analysis/jobs/log_directory.h \
	analysis/jobs/log_files.c analysis/jobs/log_files.h \
	analysis/jobs/median.h \
	analysis/jobs/page.c analysis/jobs/terminal.c analysis/jobs/render.h \
	analysis/jobs/reading.c analysis/jobs/reading.h \
	analysis/jobs/sentences.c analysis/jobs/sentences.h \
	analysis/jobs/series.c analysis/jobs/series.h \
	analysis/jobs/slow_nodes.c analysis/jobs/slow_nodes.h \
	analysis/jobs/slower.c analysis/jobs/slower.h \
	analysis/jobs/summarize.c analysis/jobs/summarize.h \
	analysis/jobs/summary.c analysis/jobs/summary.h \
	analysis/jobs/tables.c analysis/jobs/tables.h
nodist_libjobs_la_SOURCES = analysis/jobs/embedded.c
libjobs_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(JANSSON_CFLAGS)

jobs_page_files = analysis/jobs/page/page.html analysis/jobs/page/jobs.js
EXTRA_DIST += $(jobs_page_files)
CLEANFILES += analysis/jobs/embedded.c
analysis/jobs/embedded.c: analysis/render/html/embed.py $(jobs_page_files) $(html_page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) $(srcdir)/analysis/render/html/embed.py \
	    $(srcdir)/analysis/jobs/page/page.html mt_jobs_page >$@.tmp && mv $@.tmp $@
