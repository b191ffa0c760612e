# A line for each kind of finding.
finding_kinds = \
	analysis/findings/kinds/crash.c \
	analysis/findings/kinds/hang.c \
	analysis/findings/kinds/overhead.c \
	analysis/findings/kinds/imbalance.c \
	analysis/findings/kinds/moving_imbalance.c \
	analysis/findings/kinds/group_balance.c \
	analysis/findings/kinds/serial_chain.c \
	analysis/findings/kinds/slow_node.c \
	analysis/findings/kinds/thread_imbalance.c \
	analysis/findings/kinds/serial_section.c \
	analysis/findings/kinds/lock_contention.c \
	analysis/findings/kinds/late_target.c \
	analysis/findings/kinds/io.c \
	analysis/findings/kinds/sleep.c \
	analysis/findings/kinds/startup.c \
	analysis/findings/kinds/slowdown.c \
	analysis/findings/kinds/outlier_steps.c \
	analysis/findings/kinds/bandwidth.c \
	analysis/findings/kinds/latency.c \
	analysis/findings/kinds/tiny_messages.c \
	analysis/findings/kinds/busy_polling.c \
	analysis/findings/kinds/memory_growth.c \
	analysis/findings/kinds/memory_bound.c \
	analysis/findings/kinds/unused_cores.c \
	analysis/findings/kinds/shared_core.c \
	analysis/findings/kinds/preemption.c \
	analysis/findings/kinds/noise.c \
	analysis/findings/kinds/interconnect_errors.c \
	analysis/findings/kinds/unexplained.c

analysis/findings/registry.c: analysis/findings/local.mk
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(write_registry) findings/context.h mt_finding_kind finding \
	    mt_finding_kinds $(finding_kinds) >$@.tmp && mv $@.tmp $@
CLEANFILES += analysis/findings/registry.c

noinst_LTLIBRARIES += libfindings.la
libfindings_la_SOURCES = $(finding_kinds) \
	analysis/findings/context.c analysis/findings/context.h \
	analysis/findings/finding.h \
	analysis/findings/findings.c analysis/findings/findings.h \
	analysis/findings/losses/account.c analysis/findings/losses/account.h \
	analysis/findings/losses/balance.c analysis/findings/losses/balance.h \
	analysis/findings/losses/cores.c analysis/findings/losses/cores.h \
	analysis/findings/losses/ledger.c analysis/findings/losses/ledger.h \
	analysis/findings/losses/states.c analysis/findings/losses/states.h \
	analysis/findings/losses/steps.c analysis/findings/losses/steps.h \
	analysis/findings/losses/transfer.c analysis/findings/losses/transfer.h \
	analysis/findings/losses/waits.c analysis/findings/losses/waits.h \
	analysis/findings/origins.c analysis/findings/origins.h \
	analysis/findings/outline.c analysis/findings/outline.h \
	analysis/findings/spot.c analysis/findings/spot.h \
	analysis/findings/stake.c analysis/findings/stake.h
nodist_libfindings_la_SOURCES = analysis/findings/registry.c
libfindings_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis
