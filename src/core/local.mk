include src/core/presets/local.mk

noinst_LTLIBRARIES += libcore.la
libcore_la_SOURCES = src/core/event.c src/core/event.h \
	src/core/event_group.c src/core/event_group.h \
	src/core/event_set.c src/core/event_set.h src/core/formula.h src/core/preset.c \
	src/core/preset.h src/core/source.c src/core/source.h src/core/suggestion.c \
	src/core/suggestion.h src/core/expression.c src/core/expression.h \
	src/core/user_events/definition.c src/core/user_events/definition.h \
	src/core/user_events/fields.c src/core/user_events/fields.h \
	src/core/user_events/file.c src/core/user_events/file.h \
	src/core/user_events/parse.c src/core/user_events/parse.h
libcore_la_LIBADD = libpresets.la libprocess.la

if CMOCKA
check_PROGRAMS += tests/unit/test_event_set
TESTS += tests/unit/test_event_set
tests_unit_test_event_set_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_event_set_LDADD = libcore.la libbase.la $(CMOCKA_LIBS)
endif
