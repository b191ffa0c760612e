noinst_LTLIBRARIES += libwords.la
libwords_la_SOURCES = analysis/words/words.c analysis/words/words.h
libwords_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
libwords_la_LIBADD = -lm
