# mpitally status. Link libreport.la and libmodel.la after it.
noinst_LTLIBRARIES += libstatus.la
libstatus_la_SOURCES = analysis/report/status/cause.c analysis/report/status/cause.h \
	analysis/report/status/evidence.c analysis/report/status/evidence.h \
	analysis/report/status/graph.c analysis/report/status/graph.h \
	analysis/report/status/groups.c analysis/report/status/groups.h \
	analysis/report/status/scene.c analysis/report/status/scene.h \
	analysis/report/status/screen.c analysis/report/status/screen.h \
	analysis/report/status/status.c analysis/report/status/status.h
libstatus_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis

if CMOCKA
check_PROGRAMS += tests/unit/test_status
TESTS += tests/unit/test_status
tests_unit_test_status_CPPFLAGS = $(libstatus_la_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_status_LDADD = libstatus.la libreport.la libmodel.la $(CMOCKA_LIBS)
endif
