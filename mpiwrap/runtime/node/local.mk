# The part that the ranks and the helper share needs no MPI.
noinst_LTLIBRARIES += libboard.la libnode.la
libboard_la_SOURCES = mpiwrap/runtime/node/board.c mpiwrap/runtime/node/board.h \
	mpiwrap/runtime/node/choice.c mpiwrap/runtime/node/choice.h \
	mpiwrap/runtime/node/series.c mpiwrap/runtime/node/series.h
libboard_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap

libnode_la_SOURCES = mpiwrap/runtime/node/node.c mpiwrap/runtime/node/node.h \
	mpiwrap/runtime/node/queues.h \
	mpiwrap/runtime/node/setup.c mpiwrap/runtime/node/setup.h
libnode_la_CPPFLAGS = $(libboard_la_CPPFLAGS) $(MPI_CFLAGS)
libnode_la_LIBADD = libboard.la

pkglibexec_PROGRAMS += mpitally-node
mpitally_node_SOURCES = mpiwrap/runtime/node/helper.c
mpitally_node_CPPFLAGS = $(libboard_la_CPPFLAGS)
mpitally_node_LDADD = libboard.la libcomponents.la libcore.la libbase.la

if CMOCKA
check_PROGRAMS += tests/unit/test_node
TESTS += tests/unit/test_node
tests_unit_test_node_CPPFLAGS = $(libboard_la_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_node_LDADD = libboard.la libbase.la $(CMOCKA_LIBS)
endif
