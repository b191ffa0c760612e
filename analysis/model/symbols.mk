# From addresses to functions, files and lines.
libmodel_la_SOURCES += analysis/model/debug_info.c analysis/model/debug_info.h \
	analysis/model/demangle.c analysis/model/demangle.h \
	analysis/model/source_function.h src/trace/script_site.h
