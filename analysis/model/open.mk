# Runs that are not a directory of ranks' files.
libmodel_la_SOURCES += analysis/model/logged_job.c analysis/model/logged_job.h \
	analysis/model/node_pack.c analysis/model/node_pack.h
libmodel_la_LIBADD += liblog.la
