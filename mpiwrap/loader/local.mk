# libmpitally.so comes into every process of a job, so it needs the C library alone and takes only
# the few functions of src/base that it calls.
lib_LTLIBRARIES += libmpitally.la
libmpitally_la_SOURCES = mpiwrap/loader/abi.c mpiwrap/loader/abi.h mpiwrap/loader/adapter_api.h \
	mpiwrap/loader/annotations.c mpiwrap/loader/annotations.h \
	mpiwrap/loader/arrivals.c mpiwrap/loader/arrivals.h \
	mpiwrap/loader/attach.c mpiwrap/loader/attach.h \
	mpiwrap/loader/audit.c mpiwrap/loader/audit.h \
	mpiwrap/loader/libraries.c mpiwrap/loader/libraries.h \
	mpiwrap/loader/lookup.c mpiwrap/loader/lookup.h mpiwrap/loader/module.c mpiwrap/loader/module.h \
	mpiwrap/loader/names.c mpiwrap/loader/names.h \
	mpiwrap/loader/no_mpi_warning.c mpiwrap/loader/no_mpi_warning.h \
	mpiwrap/loader/process.c mpiwrap/loader/process.h \
	mpiwrap/loader/redirect.c mpiwrap/loader/redirect.h mpiwrap/loader/regions.c \
	mpiwrap/loader/remarks.c mpiwrap/loader/remarks.h mpiwrap/loader/routes.c mpiwrap/loader/routes.h \
	mpiwrap/loader/sanitizers.c mpiwrap/loader/sanitizers.h \
	mpiwrap/loader/stubs.S mpiwrap/loader/stubs.h mpiwrap/loader/anchors.S \
	src/base/array.c src/base/error.c src/base/hash_map.c src/base/install.c \
	src/base/launcher.c src/base/text.c
libmpitally_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include

# It runs before a sanitizer has started, so it is not instrumented; but it brings the sanitizer's
# library, which an adapter would load too late.
libmpitally_la_CFLAGS = $(filter-out $(SANITIZE),$(AM_CFLAGS)) -ffunction-sections -fdata-sections

# It must stay loaded for its stubs, its exit handler and its threads.
libmpitally_la_LDFLAGS = -version-info 0:0:0 $(SANITIZE) -Wl,-z,nodelete,-z,now,--gc-sections \
	-Wl,--version-script=$(srcdir)/mpiwrap/loader/exports.map
EXTRA_libmpitally_la_DEPENDENCIES = mpiwrap/loader/exports.map
EXTRA_DIST += mpiwrap/loader/exports.map

# The tool that NVTX and Kokkos load.
toolsdir = $(pkglibdir)/tools
tools_LTLIBRARIES = annotations.la
annotations_la_SOURCES = mpiwrap/annotations/kokkos.c mpiwrap/annotations/nvtx.c \
	mpiwrap/annotations/ranges.c mpiwrap/annotations/ranges.h
annotations_la_CPPFLAGS = $(libmpitally_la_CPPFLAGS)
annotations_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/mpiwrap/annotations/exports.map
EXTRA_DIST += mpiwrap/annotations/exports.map
