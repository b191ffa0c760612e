libruntime_la_SOURCES += mpiwrap/runtime/run/claim.c mpiwrap/runtime/run/claim.h \
	mpiwrap/runtime/run/directory.c mpiwrap/runtime/run/directory.h \
	mpiwrap/runtime/run/identity.c mpiwrap/runtime/run/identity.h \
	mpiwrap/runtime/run/local_disks.c mpiwrap/runtime/run/local_disks.h \
	mpiwrap/runtime/run/log_job.c mpiwrap/runtime/run/log_job.h \
	mpiwrap/runtime/run/names.c mpiwrap/runtime/run/names.h \
	mpiwrap/runtime/run/secret_names.c mpiwrap/runtime/run/secret_names.h \
	mpiwrap/runtime/run/secrets.c mpiwrap/runtime/run/secrets.h \
	mpiwrap/runtime/run/world.h

if CMOCKA
check_PROGRAMS += tests/unit/test_secrets
TESTS += tests/unit/test_secrets
tests_unit_test_secrets_SOURCES = tests/unit/test_secrets.c mpiwrap/runtime/run/secrets.c \
	mpiwrap/runtime/run/secret_names.c
tests_unit_test_secrets_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap $(CMOCKA_CFLAGS)
tests_unit_test_secrets_LDADD = $(CMOCKA_LIBS)
endif
