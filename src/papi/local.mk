include src/papi/extras.mk

noinst_LTLIBRARIES += libpapi_low.la
libpapi_low_la_SOURCES = src/papi/components.c src/papi/components.h src/papi/counting.c \
	src/papi/errors.c src/papi/errors.h src/papi/event_info.c src/papi/events.c \
	src/papi/events.h src/papi/histogram.c src/papi/histogram.h src/papi/level.c \
	src/papi/level.h src/papi/library.c src/papi/options.c src/papi/options.h \
	src/papi/overflow.c src/papi/overflow.h src/papi/profile.c src/papi/rates.c src/papi/set.c \
	src/papi/set.h src/papi/set_contents.c src/papi/set_contents.h src/papi/threads.c \
	src/papi/threads.h src/papi/user_events.c src/papi/user_events.h
libpapi_low_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src/papi/include

papi_libraries = libpapi_low.la libpapi_extras.la libcore.la libcomponents.la libbase.la

# nodelete: the handlers for signals and forks must outlive a dlclose.
lib_LTLIBRARIES += libmpitally-papi.la
libmpitally_papi_la_SOURCES =
libmpitally_papi_la_LIBADD = $(papi_libraries)
papi_ldflags = -Wl,-z,nodelete -Wl,-Bsymbolic-functions \
	-Wl,--version-script=$(srcdir)/src/papi/exports.map
libmpitally_papi_la_LDFLAGS = -version-info 0:0:0 $(papi_ldflags)
EXTRA_libmpitally_papi_la_DEPENDENCIES = src/papi/exports.map
EXTRA_DIST += src/papi/exports.map
PKGCONFIG_TEMPLATES += src/papi/mpitally-papi.pc.in

# The same under PAPI's own soname, in a folder where no program finds it by accident.
dropindir = $(pkglibdir)/papi
dropin_LTLIBRARIES = libpapi.la
libpapi_la_SOURCES =
libpapi_la_LIBADD = $(papi_libraries)
libpapi_la_LDFLAGS = -module -avoid-version -shrext .so.7.0 $(papi_ldflags)
EXTRA_libpapi_la_DEPENDENCIES = src/papi/exports.map

# For programs that load it by this name, and for linking with -lpapi.
install-data-hook:
	ln -sf libpapi.so.7.0 "$(DESTDIR)$(dropindir)/libpapi.so"
uninstall-hook:
	rm -f "$(DESTDIR)$(dropindir)/libpapi.so"

# make check-ctests CTESTS_ARGS=--guest
check-ctests: stage
	MPITALLY_TEST_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 PYTHONPATH="$(srcdir)/tests" \
	    $(PYTHON) "$(srcdir)/tests/papi/compare_ctests.py" $(CTESTS_ARGS)
