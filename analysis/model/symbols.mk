# From addresses to functions, files and lines.
libmodel_la_SOURCES += analysis/model/debug_info.c analysis/model/debug_info.h \
	analysis/model/demangle.c analysis/model/demangle.h \
	analysis/model/source_function.h src/trace/script_site.h

if CMOCKA
check_PROGRAMS += tests/unit/test_demangle
TESTS += tests/unit/test_demangle
tests_unit_test_demangle_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis $(CMOCKA_CFLAGS)
tests_unit_test_demangle_LDADD = libmodel.la $(CMOCKA_LIBS)
endif
