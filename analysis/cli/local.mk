# What the commands share.
noinst_LTLIBRARIES += libcommands.la
libcommands_la_SOURCES = analysis/cli/commands.c analysis/cli/commands.h
libcommands_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
include analysis/cli/merge/local.mk

include analysis/jobs/local.mk

pkglibexec_PROGRAMS += mpitally-analysis
mpitally_analysis_SOURCES = analysis/cli/main.c analysis/cli/pack.c analysis/cli/query.c \
	analysis/cli/report.c analysis/cli/diff.c analysis/cli/status.c analysis/cli/parts.h \
	analysis/cli/jobs/finish.c analysis/cli/jobs/jobs.c analysis/cli/jobs/jobs.h
mpitally_analysis_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
mpitally_analysis_LDADD = libview.la \
	libcommands.la libjobs.la libexport.la librender.la libviews.la libfindings.la \
	libstatus.la libwords.la libmodel.la

dist_man1_MANS = analysis/cli/manual/mpitally.1
completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = analysis/cli/manual/mpitally.bash
include analysis/cli/predict/local.mk
include analysis/cli/view/local.mk
