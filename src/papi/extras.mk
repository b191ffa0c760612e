# The headers of the PAPI interface, and the parts of it that are not about event sets.
papiincludedir = $(includedir)/mpitally-papi
papi_headers = src/papi/include/papi.h src/papi/include/papiStdEventDefs.h \
	src/papi/include/papi_constants.h src/papi/include/papi_devices.h \
	src/papi/include/papi_types.h
papiinclude_HEADERS = $(papi_headers)

papi_fortran_headers = src/papi/fortran/fpapi.h src/papi/fortran/f77papi.h \
	src/papi/fortran/f90papi.h
nodist_papiinclude_HEADERS = $(papi_fortran_headers)
# A pattern rule makes all its targets in one run.
src/papi/fortran/fpapi.% src/papi/fortran/f77papi.% src/papi/fortran/f90papi.%: \
		src/papi/fortran/constants.py $(papi_headers)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) $< $(srcdir)/src/papi/include $(@D) $(CC)
CLEANFILES += $(papi_fortran_headers)
EXTRA_DIST += src/papi/fortran/constants.py

noinst_LTLIBRARIES += libpapi_extras.la
libpapi_extras_la_SOURCES = src/papi/extras/clocks.c src/papi/extras/devices.c \
	src/papi/extras/hardware.c src/papi/extras/kernel_files.c src/papi/extras/kernel_files.h \
	src/papi/extras/locks.c src/papi/extras/process.c \
	src/papi/hl/log.c src/papi/hl/log.h \
	src/papi/hl/output.c src/papi/hl/output.h src/papi/hl/regions.c src/papi/hl/report.c \
	src/papi/hl/report.h src/papi/hl/settings.c src/papi/hl/settings.h src/papi/hl/thread.c \
	src/papi/hl/thread.h \
	src/papi/fortran/adapted.c src/papi/fortran/entry.h src/papi/fortran/plain.c
libpapi_extras_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src/papi/include $(JANSSON_CFLAGS)
libpapi_extras_la_LIBADD = $(JANSSON_LIBS)
