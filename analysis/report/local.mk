# Findings, the terminal report, query and diff.
noinst_LTLIBRARIES += libreport.la
libreport_la_SOURCES = analysis/report/findings.h analysis/report/findings/findings.c \
	analysis/report/findings/inquiry.h analysis/report/findings/machine.c \
	analysis/report/findings/traffic.c analysis/report/findings/waiting.c \
	analysis/report/query/counters.c analysis/report/query/query.c analysis/report/query/query.h \
	analysis/report/query/sheet.c analysis/report/query/sheet.h analysis/report/query/timeline.c \
	analysis/report/query/times.c analysis/report/ranking.c analysis/report/ranking.h \
	analysis/report/terminal/changes.c analysis/report/terminal/changes.h \
	analysis/report/terminal/counters.c analysis/report/terminal/diff.c \
	analysis/report/terminal/diff.h analysis/report/terminal/endings.c \
	analysis/report/terminal/page.c analysis/report/terminal/page.h \
	analysis/report/terminal/report.c analysis/report/terminal/report.h \
	analysis/report/terminal/times.c \
	analysis/report/words.c analysis/report/words.h
libreport_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(JANSSON_CFLAGS)
libreport_la_LIBADD = $(JANSSON_LIBS) -lm
