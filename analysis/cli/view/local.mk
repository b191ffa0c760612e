noinst_LTLIBRARIES += libview.la
libview_la_SOURCES = analysis/cli/view/server.c analysis/cli/view/server.h \
	analysis/cli/view/view.c analysis/cli/view/view.h
libview_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(LIBEVENT_CFLAGS)
libview_la_LIBADD = $(LIBEVENT_LIBS)
