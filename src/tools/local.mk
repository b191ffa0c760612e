tools_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/src/papi/include
tools_libraries = libtools.la $(papi_libraries)

noinst_LTLIBRARIES += libtools.la
libtools_la_SOURCES = src/tools/tool.c src/tools/tool.h
libtools_la_CPPFLAGS = $(tools_cppflags)

pkglibexec_PROGRAMS += papi_avail
papi_avail_SOURCES = src/tools/papi_avail.c
papi_avail_CPPFLAGS = $(tools_cppflags)
papi_avail_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += papi_command_line
papi_command_line_SOURCES = src/tools/papi_command_line.c
papi_command_line_CPPFLAGS = $(tools_cppflags)
papi_command_line_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += papi_component_avail
papi_component_avail_SOURCES = src/tools/papi_component_avail.c
papi_component_avail_CPPFLAGS = $(tools_cppflags)
papi_component_avail_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += papi_cost
papi_cost_SOURCES = src/tools/papi_cost.c
papi_cost_CPPFLAGS = $(tools_cppflags)
papi_cost_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += papi_event_chooser
papi_event_chooser_SOURCES = src/tools/papi_event_chooser.c
papi_event_chooser_CPPFLAGS = $(tools_cppflags)
papi_event_chooser_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += papi_native_avail
papi_native_avail_SOURCES = src/tools/papi_native_avail.c
papi_native_avail_CPPFLAGS = $(tools_cppflags)
papi_native_avail_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += papi_version
papi_version_SOURCES = src/tools/papi_version.c
papi_version_CPPFLAGS = $(tools_cppflags)
papi_version_LDADD = $(tools_libraries)

pkglibexec_PROGRAMS += mpitally-events
mpitally_events_SOURCES = src/tools/events.c src/tools/survey.c src/tools/survey.h \
	src/tools/check.c src/tools/check.h src/tools/kernels.c src/tools/kernels.h
mpitally_events_LDADD = libcore.la libcomponents.la libbase.la
