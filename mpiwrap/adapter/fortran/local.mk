noinst_LTLIBRARIES += libwrap_fortran.la
libwrap_fortran_la_SOURCES = mpiwrap/adapter/fortran/binding.c mpiwrap/adapter/fortran/binding.h \
	mpiwrap/adapter/fortran/shim.c mpiwrap/adapter/fortran/shim.h
nodist_libwrap_fortran_la_SOURCES = mpiwrap/adapter/fortran/shims.c
libwrap_fortran_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include

mpiwrap/adapter/fortran/shims.c: mpiwrap/adapter/fortran/generate.py $(MPI_FORTRAN_FILES)
	$(AM_V_GEN)LC_ALL=C \
	    $(PYTHON) $(srcdir)/mpiwrap/adapter/fortran/generate.py $(READELF) $@ $(MPI_FORTRAN_FILES)
CLEANFILES += mpiwrap/adapter/fortran/shims.c
EXTRA_DIST += mpiwrap/adapter/fortran/generate.py

# The module holds interfaces only, so its object file is not needed.
fortrandir = $(includedir)
dist_fortran_DATA = mpiwrap/adapter/fortran/mpitally.f90
if FORTRAN_MODULE
nodist_fortran_DATA = mpitally.mod
mpitally.mod: mpiwrap/adapter/fortran/mpitally.f90
	$(AM_V_GEN)$(MPIFC) -c $(srcdir)/mpiwrap/adapter/fortran/mpitally.f90 -o mpitally-module.o && touch $@
CLEANFILES += mpitally.mod mpitally-module.o
endif
