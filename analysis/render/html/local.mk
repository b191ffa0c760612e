html_page = analysis/render/html/page
html_page_files = $(html_page)/page.html $(html_page)/style.css $(html_page)/data.js \
	$(html_page)/units.js $(html_page)/widgets.js $(html_page)/link.js $(html_page)/code.js \
	$(html_page)/charts.js $(html_page)/ranks.js $(html_page)/detail.js $(html_page)/marks.js \
	$(html_page)/viewport.js $(html_page)/paint.js $(html_page)/strands.js \
	$(html_page)/counters.js $(html_page)/selection.js $(html_page)/timeline.js \
	$(html_page)/flame.js $(html_page)/source.js $(html_page)/matrix.js $(html_page)/summary.js \
	$(html_page)/table.js $(html_page)/tables.js $(html_page)/main.js
EXTRA_DIST += $(html_page_files) analysis/render/html/embed.py .eslintrc.json

analysis/render/html/embedded.c: analysis/render/html/embed.py $(html_page_files)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) $(srcdir)/analysis/render/html/embed.py \
	    $(srcdir)/$(html_page)/page.html mt_html >$@.tmp && mv $@.tmp $@
CLEANFILES += analysis/render/html/embedded.c

librender_la_SOURCES += analysis/render/html/charts.c analysis/render/html/charts.h \
	analysis/render/html/code.c analysis/render/html/code.h \
	analysis/render/html/detail.c analysis/render/html/detail.h \
	analysis/render/html/profile.c analysis/render/html/profile.h \
	analysis/render/html/document.c analysis/render/html/document.h \
	analysis/render/html/html.c analysis/render/html/html.h analysis/render/html/json.c \
	analysis/render/html/json.h analysis/render/html/summary.c analysis/render/html/summary.h \
	analysis/render/html/tables.c analysis/render/html/tables.h analysis/render/html/timeline.c \
	analysis/render/html/timeline.h
nodist_librender_la_SOURCES = analysis/render/html/embedded.c
