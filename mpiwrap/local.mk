# The wrapper must stay loaded for its exit handler and its threads.
lib_LTLIBRARIES += libmpitally.la
libmpitally_la_SOURCES = mpiwrap/loader/process.c mpiwrap/loader/process.h mpiwrap/loader/regions.c
libmpitally_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include
libmpitally_la_LIBADD = libwrap_fortran.la libwrap_launch.la libwrap_c.la libruntime.la libnode.la \
	libspool_format.la libcore.la libcomponents.la libbase.la $(MPI_LIBS)
libmpitally_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/mpiwrap/exports.map
EXTRA_libmpitally_la_DEPENDENCIES = mpiwrap/exports.map
EXTRA_DIST += mpiwrap/exports.map

include_HEADERS += mpiwrap/include/mpitally.h
PKGCONFIG_TEMPLATES += mpiwrap/mpitally.pc.in
