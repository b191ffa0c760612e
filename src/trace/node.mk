# One file for all the ranks of a node.
libspool_format_la_SOURCES += src/trace/spool/member.c src/trace/spool/member.h
libtables_la_SOURCES += src/trace/member_path.h src/trace/node_file.c src/trace/node_file.h
