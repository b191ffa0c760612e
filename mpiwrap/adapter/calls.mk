# The sources that say what each call does; local.mk builds them.
adapter_call_sources = mpiwrap/adapter/clocks.c \
	mpiwrap/adapter/completion.c mpiwrap/adapter/generated.h \
	mpiwrap/adapter/probe.c mpiwrap/adapter/requests.c \
	mpiwrap/adapter/rules/collective.h mpiwrap/adapter/rules/io.h mpiwrap/adapter/rules/layout.h \
	mpiwrap/adapter/rules/one_sided.h mpiwrap/adapter/rules/point_to_point.h mpiwrap/adapter/rules/topology.h \
	mpiwrap/adapter/track/action.c mpiwrap/adapter/track/action.h \
	mpiwrap/adapter/track/batch.c mpiwrap/adapter/track/batch.h \
	mpiwrap/adapter/track/comm.c mpiwrap/adapter/track/comm.h \
	mpiwrap/adapter/track/comm_key.c mpiwrap/adapter/track/comm_key.h \
	mpiwrap/adapter/track/datatype.c mpiwrap/adapter/track/datatype.h \
	mpiwrap/adapter/track/file_use.c mpiwrap/adapter/track/file_use.h \
	mpiwrap/adapter/track/handle_map.c mpiwrap/adapter/track/handle_map.h \
	mpiwrap/adapter/track/members.c mpiwrap/adapter/track/members.h \
	mpiwrap/adapter/track/mirror.c mpiwrap/adapter/track/mirror.h \
	mpiwrap/adapter/track/neighbors.c mpiwrap/adapter/track/neighbors.h \
	mpiwrap/adapter/track/recorder.c mpiwrap/adapter/track/recorder.h \
	mpiwrap/adapter/track/request.c mpiwrap/adapter/track/request.h \
	mpiwrap/adapter/track/request_table.c mpiwrap/adapter/track/request_table.h \
	mpiwrap/adapter/track/resume.c mpiwrap/adapter/track/resume.h \
	mpiwrap/adapter/track/status.h mpiwrap/adapter/track/world.c mpiwrap/adapter/track/world.h

if CMOCKA
check_PROGRAMS += tests/unit/test_members
TESTS += tests/unit/test_members
tests_unit_test_members_SOURCES = tests/unit/test_members.c mpiwrap/adapter/track/members.c \
	mpiwrap/adapter/track/handle_map.c
tests_unit_test_members_CPPFLAGS = $(adapter_test_cppflags) $(CMOCKA_CFLAGS)
tests_unit_test_members_LDADD = libspool_format.la libbase.la $(CMOCKA_LIBS)
endif
