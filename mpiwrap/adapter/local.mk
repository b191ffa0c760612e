# An adapter is built for each ABI that configure found, from the same sources and its own mpi.h.
include mpiwrap/adapter/calls.mk
adapter_sources = $(adapter_call_sources) mpiwrap/adapter/lifecycle.c mpiwrap/adapter/mpi_api.h \
	mpiwrap/adapter/open_mpi_family.h mpiwrap/adapter/queues.c \
	mpiwrap/adapter/spawn.c mpiwrap/adapter/spawn.h
adapter_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap
adapter_test_cppflags = $(adapter_cppflags) $(MPI_CFLAGS)
adapter_cflags = $(AM_CFLAGS) -fno-plt -funwind-tables
adapter_libraries = libadapter.la libruntime.la libnode.la libspool_format.la libcore.la \
	libcomponents.la libbase.la
# With its own unwinder: loading the system's libgcc_s could shut out a newer one that comes later.
adapter_ldflags = -module -avoid-version -Wc,-static-libgcc \
	-Wl,--version-script=$(srcdir)/mpiwrap/adapter/exports.map
EXTRA_DIST += mpiwrap/adapter/exports.map

# The part that needs no mpi.h.
noinst_LTLIBRARIES += libadapter.la
libadapter_la_SOURCES = mpiwrap/adapter/entries.c mpiwrap/adapter/entries.h \
	mpiwrap/adapter/functions.h mpiwrap/adapter/shim.c mpiwrap/adapter/shim.h \
	mpiwrap/adapter/preload.c mpiwrap/adapter/preload.h mpiwrap/loader/names.c
libadapter_la_CPPFLAGS = $(adapter_cppflags)
libadapter_la_CFLAGS = $(adapter_cflags)

adapter_generator = mpiwrap/adapter/gen/generate.py mpiwrap/adapter/gen/prototypes.py \
	mpiwrap/adapter/gen/roles.py mpiwrap/adapter/gen/wrappers.py mpiwrap/adapter/gen/roles.ini
EXTRA_DIST += $(adapter_generator)

# The stem is the ABI's name in configure's variables.
adapters/%/fast.c adapters/%/tracking.c adapters/%/timed.c adapters/%/functions.c adapters/%/weak.h: \
		mpiwrap/adapter/mpi_api.h mpiwrap/adapter/open_mpi_family.h $(adapter_generator) config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CC) -std=c11 -I$(srcdir)/mpiwrap $($*_CFLAGS) $(CPPFLAGS) -E -P -x c \
	    $(srcdir)/mpiwrap/adapter/mpi_api.h >$(@D)/mpi.i && \
	$(PYTHON) -B $(srcdir)/mpiwrap/adapter/gen/generate.py $(@D)/mpi.i
CLEANFILES += adapters/*/*.[chi]

if WITH_OPENMPI
pkglib_LTLIBRARIES += openmpi.la
BUILT_SOURCES += adapters/OPENMPI/weak.h
openmpi_la_SOURCES = $(adapter_sources)
nodist_openmpi_la_SOURCES = adapters/OPENMPI/fast.c adapters/OPENMPI/tracking.c \
	adapters/OPENMPI/timed.c adapters/OPENMPI/functions.c
openmpi_la_CPPFLAGS = $(adapter_cppflags) $(OPENMPI_CFLAGS) -include adapters/OPENMPI/weak.h
openmpi_la_CFLAGS = $(adapter_cflags)
openmpi_la_LDFLAGS = $(adapter_ldflags)
openmpi_la_LIBADD = $(adapter_libraries)
endif

if WITH_MPICH
pkglib_LTLIBRARIES += mpich.la
BUILT_SOURCES += adapters/MPICH/weak.h
mpich_la_SOURCES = $(adapter_sources)
nodist_mpich_la_SOURCES = adapters/MPICH/fast.c adapters/MPICH/tracking.c \
	adapters/MPICH/timed.c adapters/MPICH/functions.c
mpich_la_CPPFLAGS = $(adapter_cppflags) $(MPICH_CFLAGS) -include adapters/MPICH/weak.h
mpich_la_CFLAGS = $(adapter_cflags)
mpich_la_LDFLAGS = $(adapter_ldflags)
mpich_la_LIBADD = $(adapter_libraries)
endif

if WITH_MPI_ABI
pkglib_LTLIBRARIES += mpi_abi.la
BUILT_SOURCES += adapters/MPI_ABI/weak.h
mpi_abi_la_SOURCES = $(adapter_sources)
nodist_mpi_abi_la_SOURCES = adapters/MPI_ABI/fast.c adapters/MPI_ABI/tracking.c \
	adapters/MPI_ABI/timed.c adapters/MPI_ABI/functions.c
mpi_abi_la_CPPFLAGS = $(adapter_cppflags) $(MPI_ABI_CFLAGS) -include adapters/MPI_ABI/weak.h
mpi_abi_la_CFLAGS = $(adapter_cflags)
mpi_abi_la_LDFLAGS = $(adapter_ldflags)
mpi_abi_la_LIBADD = $(adapter_libraries)
endif
