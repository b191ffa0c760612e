html_page = analysis/report/html/page
html_page_files = $(html_page)/page.html $(html_page)/style.css $(html_page)/data.js \
	$(html_page)/units.js $(html_page)/widgets.js $(html_page)/summary.js $(html_page)/charts.js \
	$(html_page)/matrix.js $(html_page)/scene.js $(html_page)/paint.js $(html_page)/timeline.js \
	$(html_page)/tables.js $(html_page)/main.js
EXTRA_DIST += $(html_page_files) analysis/report/html/embed.py .eslintrc.json

analysis/report/html/embedded.c: analysis/report/html/embed.py $(html_page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) $(srcdir)/analysis/report/html/embed.py \
	    $(srcdir)/$(html_page)/page.html >$@.tmp && mv $@.tmp $@
CLEANFILES += analysis/report/html/embedded.c

noinst_LTLIBRARIES += libhtml.la
libhtml_la_SOURCES = analysis/report/html/charts.c analysis/report/html/data.c \
	analysis/report/html/data.h analysis/report/html/detail.c analysis/report/html/html.c \
	analysis/report/html/html.h analysis/report/html/summary.c analysis/report/html/tables.c \
	analysis/report/html/timeline.c
nodist_libhtml_la_SOURCES = analysis/report/html/embedded.c
libhtml_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(JANSSON_CFLAGS)
libhtml_la_LIBADD = $(JANSSON_LIBS)
