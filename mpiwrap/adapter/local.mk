wrap_generator = mpiwrap/adapter/gen/generate.py mpiwrap/adapter/gen/prototypes.py mpiwrap/adapter/gen/roles.py \
	mpiwrap/adapter/gen/wrappers.py mpiwrap/adapter/gen/roles.ini
wrap_generated = mpiwrap/adapter/point_to_point.c mpiwrap/adapter/datatypes.c mpiwrap/adapter/collectives.c \
	mpiwrap/adapter/communicators.c mpiwrap/adapter/topologies.c mpiwrap/adapter/processes.c \
	mpiwrap/adapter/one_sided.c mpiwrap/adapter/io.c mpiwrap/adapter/timed_only.c

mpiwrap/adapter/mpi_api.i: mpiwrap/adapter/mpi_api.h config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -std=c11 $(CPPFLAGS) $(MPI_CFLAGS) -E -P -x c \
	    $(srcdir)/mpiwrap/adapter/mpi_api.h >$@.tmp && mv $@.tmp $@

# The linker knows which files MPI_LIBS stands for.
mpiwrap/adapter/mpi_symbols.txt: config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CC) -shared -nostdlib $(LDFLAGS) -Wl,--trace,--no-as-needed $(MPI_LIBS) -o $@.so | \
	    grep -o '/[^()]*\.so[.0-9]*' | xargs $(NM) -D --defined-only >$@.tmp && \
	    rm $@.so && mv $@.tmp $@

$(wrap_generated): $(wrap_generator) mpiwrap/adapter/mpi_api.i mpiwrap/adapter/mpi_symbols.txt
	$(AM_V_GEN)$(PYTHON) -B $(srcdir)/mpiwrap/adapter/gen/generate.py $(basename $(@F)) \
	    mpiwrap/adapter/mpi_api.i mpiwrap/adapter/mpi_symbols.txt >$@.tmp && mv $@.tmp $@

CLEANFILES += $(wrap_generated) mpiwrap/adapter/mpi_api.i mpiwrap/adapter/mpi_symbols.txt
EXTRA_DIST += $(wrap_generator)

noinst_LTLIBRARIES += libwrap_c.la
include mpiwrap/adapter/calls.mk
libwrap_c_la_SOURCES = $(adapter_call_sources) mpiwrap/adapter/lifecycle.c mpiwrap/adapter/mpi_api.h
nodist_libwrap_c_la_SOURCES = $(wrap_generated)
libwrap_c_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap $(MPI_CFLAGS)

