# Part of libcore.la, so that a unit test can put components of its own beside the core.
noinst_LTLIBRARIES += libprocess.la
libprocess_la_SOURCES = src/components/process.c src/components/process.h

noinst_LTLIBRARIES += libcomponents.la
libcomponents_la_SOURCES = src/components/registry.c src/components/registry.h src/components/component.h \
	src/components/catalog.c src/components/catalog.h \
	src/components/command.c src/components/command.h \
	src/components/polled.c src/components/polled.h \
	src/components/sysfs.c src/components/sysfs.h \
	src/components/cxi/cxi.c src/components/infiniband/infiniband.c \
	src/components/lustre/lustre.c src/components/mx/mx.c \
	src/components/mx/parse.c src/components/mx/parse.h \
	src/components/net/interface.h src/components/net/net.c src/components/net/netlink.c \
	src/components/net/proc.c \
	src/components/nvml/library.c src/components/nvml/library.h src/components/nvml/nvml.c \
	src/components/pm_counters/pm_counters.c src/components/powercap/powercap.c \
	src/components/io/io.c src/components/io/own.c src/components/io/own.h \
	src/components/sde/sde.c src/components/sde/sde.h src/components/sysdetect/sysdetect.c
libcomponents_la_LIBADD = libperf_event.la

# Built by tests/papi/test_mx_fuzz.py, with clang.
EXTRA_DIST += tests/unit/fuzz_mx.c
