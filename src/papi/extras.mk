# The headers of the PAPI interface, and the functions that need no more than its low-level calls.
papiincludedir = $(includedir)/mpitally-papi
papi_headers = src/papi/include/papi.h src/papi/include/papiStdEventDefs.h \
	src/papi/include/papi_constants.h src/papi/include/papi_devices.h \
	src/papi/include/papi_types.h
papiinclude_HEADERS = $(papi_headers)

noinst_LTLIBRARIES += libpapi_extras.la
libpapi_extras_la_SOURCES = src/papi/extras/locks.c
libpapi_extras_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src/papi/include $(JANSSON_CFLAGS)
