wrap_generator = mpiwrap/gen/generate.py mpiwrap/gen/prototypes.py mpiwrap/gen/roles.py \
	mpiwrap/gen/wrappers.py mpiwrap/gen/roles.ini
wrap_generated = mpiwrap/c/point_to_point.c mpiwrap/c/datatypes.c mpiwrap/c/collectives.c \
	mpiwrap/c/communicators.c mpiwrap/c/topologies.c mpiwrap/c/processes.c \
	mpiwrap/c/one_sided.c mpiwrap/c/io.c mpiwrap/c/timed_only.c

mpiwrap/c/mpi_api.i: mpiwrap/c/mpi_api.h config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -std=c11 $(CPPFLAGS) $(MPI_CFLAGS) -E -P -x c \
	    $(srcdir)/mpiwrap/c/mpi_api.h >$@.tmp && mv $@.tmp $@

# The linker knows which files MPI_LIBS stands for.
mpiwrap/c/mpi_symbols.txt: config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(CC) -shared -nostdlib $(LDFLAGS) -Wl,--trace,--no-as-needed $(MPI_LIBS) -o $@.so | \
	    grep -o '/[^()]*\.so[.0-9]*' | xargs $(NM) -D --defined-only >$@.tmp && \
	    rm $@.so && mv $@.tmp $@

$(wrap_generated): $(wrap_generator) mpiwrap/c/mpi_api.i mpiwrap/c/mpi_symbols.txt
	$(AM_V_GEN)$(PYTHON) -B $(srcdir)/mpiwrap/gen/generate.py $(basename $(@F)) \
	    mpiwrap/c/mpi_api.i mpiwrap/c/mpi_symbols.txt >$@.tmp && mv $@.tmp $@

CLEANFILES += $(wrap_generated) mpiwrap/c/mpi_api.i mpiwrap/c/mpi_symbols.txt
EXTRA_DIST += $(wrap_generator)

noinst_LTLIBRARIES += libwrap_c.la
libwrap_c_la_SOURCES = mpiwrap/c/completion.c mpiwrap/c/generated.h mpiwrap/c/lifecycle.c \
	mpiwrap/c/mpi_api.h mpiwrap/c/probe.c mpiwrap/c/requests.c \
	mpiwrap/c/rules/collective.h mpiwrap/c/rules/io.h mpiwrap/c/rules/layout.h \
	mpiwrap/c/rules/one_sided.h mpiwrap/c/rules/point_to_point.h mpiwrap/c/rules/topology.h \
	mpiwrap/c/track/action.c mpiwrap/c/track/action.h \
	mpiwrap/c/track/batch.c mpiwrap/c/track/batch.h \
	mpiwrap/c/track/comm.c mpiwrap/c/track/comm.h \
	mpiwrap/c/track/comm_key.c mpiwrap/c/track/comm_key.h \
	mpiwrap/c/track/datatype.c mpiwrap/c/track/datatype.h \
	mpiwrap/c/track/handle_map.c mpiwrap/c/track/handle_map.h \
	mpiwrap/c/track/members.c mpiwrap/c/track/members.h \
	mpiwrap/c/track/neighbors.c mpiwrap/c/track/neighbors.h \
	mpiwrap/c/track/recorder.c mpiwrap/c/track/recorder.h \
	mpiwrap/c/track/request.c mpiwrap/c/track/request.h \
	mpiwrap/c/track/request_table.c mpiwrap/c/track/request_table.h \
	mpiwrap/c/track/status.h mpiwrap/c/track/world.c mpiwrap/c/track/world.h
nodist_libwrap_c_la_SOURCES = $(wrap_generated)
libwrap_c_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap $(MPI_CFLAGS)

if CMOCKA
check_PROGRAMS += tests/unit/test_members
TESTS += tests/unit/test_members
tests_unit_test_members_SOURCES = tests/unit/test_members.c mpiwrap/c/track/members.c \
	mpiwrap/c/track/handle_map.c
tests_unit_test_members_CPPFLAGS = $(libwrap_c_la_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_members_LDADD = libspool_format.la libbase.la $(CMOCKA_LIBS)
endif
