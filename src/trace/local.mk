# Tables in HDF5 files, and the rank's trace. Its users need no HDF5 flags.
noinst_LTLIBRARIES += libtrace.la
libtrace_la_SOURCES =
libtrace_la_LIBADD = libtables.la $(HDF5_LIBS)

# The same without HDF5's library, which the packer brings itself.
noinst_LTLIBRARIES += libtables.la
libtables_la_SOURCES = src/trace/access.c src/trace/access.h src/trace/chunk.c src/trace/chunk.h \
	src/trace/encoder.c src/trace/encoder.h src/trace/file.c src/trace/file.h \
	src/trace/rank_file.c src/trace/rank_file.h src/trace/rank_schema.c src/trace/rank_schema.h \
	src/trace/reader.c src/trace/record.c src/trace/record.h \
	src/trace/schema.c src/trace/schema.h \
	src/trace/store.c src/trace/store.h src/trace/stream.h src/trace/table.c src/trace/table.h \
	src/trace/temporary.c src/trace/temporary.h src/trace/writer.c
libtables_la_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS) $(DEFLATE_CFLAGS) $(ISAL_CFLAGS)
libtables_la_LIBADD = libprofile.la $(DEFLATE_LIBS) $(ISAL_LIBS)

if CMOCKA
check_PROGRAMS += tests/unit/test_tables
TESTS += tests/unit/test_tables
tests_unit_test_tables_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_tables_LDADD = libtrace.la libbase.la $(CMOCKA_LIBS)
endif

# Writes and reads a rank's trace, for tests/analysis/test_trace_format.py.
check_PROGRAMS += tests/analysis/trace_tool
tests_analysis_trace_tool_LDADD = libtrace.la libbase.la
