noinst_LTLIBRARIES += libtimeline.la
libtimeline_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
libtimeline_la_SOURCES = analysis/model/timeline/tables.c analysis/model/timeline/team.c \
	analysis/model/timeline/team.h analysis/model/timeline/timeline.h
