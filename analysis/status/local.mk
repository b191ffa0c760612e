noinst_LTLIBRARIES += libstatus.la
libstatus_la_SOURCES = analysis/status/deadlock.c analysis/status/deadlock.h \
	analysis/status/diagnosis.c analysis/status/diagnosis.h analysis/status/ending.c \
	analysis/status/ending.h analysis/status/evidence.c analysis/status/evidence.h \
	analysis/status/first_end.c analysis/status/first_end.h analysis/status/graph.c \
	analysis/status/graph.h analysis/status/groups.c analysis/status/groups.h \
	analysis/status/narrator.c analysis/status/narrator.h analysis/status/screen.c \
	analysis/status/screen.h analysis/status/snapshot.c analysis/status/snapshot.h \
	analysis/status/snapshot_of_job.c analysis/status/snapshot_of_job.h \
	analysis/status/standing.c analysis/status/standing.h analysis/status/waiting.c \
	analysis/status/waiting.h
libstatus_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis

if CMOCKA
check_PROGRAMS += tests/unit/test_status
TESTS += tests/unit/test_status
tests_unit_test_status_CPPFLAGS = $(libstatus_la_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_status_LDADD = libstatus.la libwords.la libmodel.la $(CMOCKA_LIBS)
endif
