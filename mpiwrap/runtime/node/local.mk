# What the ranks and the helper share.
noinst_LTLIBRARIES += libnode_shared.la libnode.la
libnode_shared_la_SOURCES = mpiwrap/runtime/futex.h mpiwrap/runtime/node/node_shm.h \
	mpiwrap/runtime/helper/mirror.c mpiwrap/runtime/helper/mirror.h \
	mpiwrap/runtime/helper/protocol.c mpiwrap/runtime/helper/protocol.h \
	mpiwrap/runtime/node/choice.c mpiwrap/runtime/node/choice.h \
	mpiwrap/runtime/node/series.c mpiwrap/runtime/node/series.h
libnode_shared_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap

libnode_la_SOURCES = mpiwrap/runtime/node/node.c mpiwrap/runtime/node/node.h \
	mpiwrap/runtime/node/node_shm.c mpiwrap/runtime/node/setup.c mpiwrap/runtime/node/setup.h
libnode_la_CPPFLAGS = $(libnode_shared_la_CPPFLAGS)
libnode_la_LIBADD = libnode_shared.la

if CMOCKA
check_PROGRAMS += tests/unit/test_node
TESTS += tests/unit/test_node
tests_unit_test_node_CPPFLAGS = $(libnode_shared_la_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_node_LDADD = libnode_shared.la libbase.la $(CMOCKA_LIBS)
endif
