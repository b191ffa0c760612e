pkglibexec_PROGRAMS += mpitally-node
mpitally_node_SOURCES = mpiwrap/runtime/node_main.c \
	mpiwrap/runtime/node/helper_sources.c mpiwrap/runtime/node/helper_sources.h \
	mpiwrap/runtime/helper/server.c mpiwrap/runtime/helper/server.h \
	mpiwrap/runtime/helper/wait_status.c mpiwrap/runtime/helper/wait_status.h \
	mpiwrap/runtime/helper/watch.c mpiwrap/runtime/helper/watch.h \
	mpiwrap/runtime/helper/log/folder.c mpiwrap/runtime/helper/log/folder.h \
	mpiwrap/runtime/helper/log/logger.c mpiwrap/runtime/helper/log/logger.h \
	mpiwrap/runtime/helper/log/program.c mpiwrap/runtime/helper/log/program.h \
	mpiwrap/runtime/helper/log/spool_copy.c mpiwrap/runtime/helper/log/spool_copy.h \
	mpiwrap/runtime/helper/log/writer.c mpiwrap/runtime/helper/log/writer.h
mpitally_node_CPPFLAGS = $(libnode_shared_la_CPPFLAGS)
mpitally_node_LDADD = libnode_shared.la liblog.la libspool_format.la libcomponents.la libcore.la \
	libbase.la
