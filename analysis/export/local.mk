noinst_LTLIBRARIES += libexport.la
libexport_la_SOURCES = analysis/export/command.c analysis/export/export.h \
	analysis/export/by_thread.c analysis/export/by_thread.h \
	analysis/export/folded.c analysis/export/folded.h \
	analysis/export/input.c analysis/export/input.h \
	analysis/export/lanes.c analysis/export/lanes.h \
	analysis/export/names.c analysis/export/names.h \
	analysis/export/selection.c analysis/export/selection.h \
	analysis/export/stacks.c analysis/export/stacks.h \
	analysis/export/steps.c analysis/export/steps.h \
	analysis/export/visits.c analysis/export/visits.h \
	analysis/export/walk.c analysis/export/walk.h \
	analysis/export/otf2.h analysis/export/perfetto.h
libexport_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/analysis -I$(builddir)/analysis \
	$(OTF2_CFLAGS) $(PROTOBUF_C_CFLAGS)
libexport_la_LIBADD =
EXTRA_DIST += analysis/export/perfetto.proto

if OTF2
libexport_la_SOURCES += analysis/export/otf2.c \
	analysis/export/otf2_archive.c analysis/export/otf2_archive.h \
	analysis/export/otf2_comms.c analysis/export/otf2_comms.h \
	analysis/export/otf2_definitions.c analysis/export/otf2_definitions.h \
	analysis/export/otf2_locations.c analysis/export/otf2_locations.h \
	analysis/export/otf2_messages.c analysis/export/otf2_messages.h \
	analysis/export/otf2_stacks.c analysis/export/otf2_stacks.h
libexport_la_LIBADD += $(OTF2_LIBS)
endif

if PERFETTO
libexport_la_SOURCES += analysis/export/perfetto.c \
	analysis/export/perfetto_stacks.c analysis/export/perfetto_stacks.h \
	analysis/export/perfetto_stream.c analysis/export/perfetto_stream.h
nodist_libexport_la_SOURCES = analysis/export/perfetto.pb-c.c analysis/export/perfetto.pb-c.h
libexport_la_LIBADD += $(PROTOBUF_C_LIBS)
BUILT_SOURCES += $(nodist_libexport_la_SOURCES)
CLEANFILES += $(nodist_libexport_la_SOURCES)

analysis/export/perfetto.pb-c.c: analysis/export/perfetto.proto
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	    $(PROTOC_C) -I$(srcdir)/analysis/export --c_out=$(@D) perfetto.proto
analysis/export/perfetto.pb-c.h: analysis/export/perfetto.pb-c.c ;
endif
