noinst_LTLIBRARIES += libperf_event.la
libperf_event_la_SOURCES = src/components/perf_event/perf_event.c src/components/perf_event/perf_event.h \
	src/components/perf_event/cpu.c src/components/perf_event/cpu.h \
	src/components/perf_event/group.h src/components/perf_event/user_read.h \
	src/components/perf_event/opening.c src/components/perf_event/opening.h \
	src/components/perf_event/names.c src/components/perf_event/names.h \
	src/components/perf_event/pmus.c src/components/perf_event/pmus.h \
	src/components/perf_event/reading.c src/components/perf_event/reading.h \
	src/components/perf_event/refusal.c src/components/perf_event/refusal.h
libperf_event_la_LIBADD = $(PFM_LIBS)

if CMOCKA
check_PROGRAMS += tests/unit/test_rdpmc
TESTS += tests/unit/test_rdpmc
tests_unit_test_rdpmc_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_rdpmc_LDADD = libcomponents.la libprocess.la libbase.la $(CMOCKA_LIBS)
endif
