# The file that a job leaves in a centre's log directory.
noinst_LTLIBRARIES += liblog.la
liblog_la_SOURCES = src/log/format.c src/log/format.h src/log/job.h \
	src/log/reader.c src/log/reader.h
liblog_la_CPPFLAGS = $(AM_CPPFLAGS) $(DEFLATE_CFLAGS)
liblog_la_LIBADD = $(DEFLATE_LIBS)
