# A line for each kind of finding. One that explains a loss comes before those that it rules out.
finding_kinds = \
	analysis/findings/kinds/crash.c \
	analysis/findings/kinds/hang.c \
	analysis/findings/kinds/overhead.c \
	analysis/findings/kinds/slow_node.c \
	analysis/findings/kinds/imbalance.c \
	analysis/findings/kinds/shared_core.c \
	analysis/findings/kinds/lock_contention.c \
	analysis/findings/kinds/late_target.c \
	analysis/findings/kinds/serial_chain.c \
	analysis/findings/kinds/tiny_messages.c \
	analysis/findings/kinds/busy_polling.c \
	analysis/findings/kinds/interconnect_errors.c

analysis/findings/registry.c: analysis/findings/local.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(write_registry) findings/context.h mt_finding_kind finding \
	    mt_finding_kinds $(finding_kinds) >$@.tmp && mv $@.tmp $@
CLEANFILES += analysis/findings/registry.c

noinst_LTLIBRARIES += libfindings.la
libfindings_la_SOURCES = $(finding_kinds) analysis/findings/context.c analysis/findings/context.h \
	analysis/findings/finding.h analysis/findings/findings.c analysis/findings/findings.h \
	analysis/findings/origins.c analysis/findings/origins.h
nodist_libfindings_la_SOURCES = analysis/findings/registry.c
libfindings_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
