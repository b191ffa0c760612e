noinst_LTLIBRARIES += librender.la
librender_la_SOURCES = analysis/render/terminal/diff.c analysis/render/terminal/diff.h \
	analysis/render/terminal/terminal.c analysis/render/terminal/terminal.h \
	analysis/render/terminal/report.c analysis/render/terminal/report.h \
	analysis/render/terminal/views.c analysis/render/terminal/views.h \
	analysis/render/text/sheet.c analysis/render/text/sheet.h
librender_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(JANSSON_CFLAGS)
librender_la_LIBADD = $(JANSSON_LIBS)
include analysis/render/html/local.mk
