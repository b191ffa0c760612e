noinst_LTLIBRARIES += libwrap_fortran.la
libwrap_fortran_la_SOURCES = mpiwrap/fortran/binding.c mpiwrap/fortran/binding.h \
	mpiwrap/fortran/region.c mpiwrap/fortran/shim.c mpiwrap/fortran/shim.h
nodist_libwrap_fortran_la_SOURCES = mpiwrap/fortran/shims.c
libwrap_fortran_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/mpiwrap -I$(srcdir)/mpiwrap/include

mpiwrap/fortran/shims.c: mpiwrap/fortran/generate.py $(MPI_FORTRAN_FILES)
	$(AM_V_GEN)LC_ALL=C \
	    $(PYTHON) $(srcdir)/mpiwrap/fortran/generate.py $(READELF) $@ $(MPI_FORTRAN_FILES)
CLEANFILES += mpiwrap/fortran/shims.c
EXTRA_DIST += mpiwrap/fortran/generate.py

# The module holds interfaces only, so its object file is not needed.
fortrandir = $(includedir)
dist_fortran_DATA = mpiwrap/fortran/mpitally.f90
if FORTRAN_MODULE
nodist_fortran_DATA = mpitally.mod
mpitally.mod: mpiwrap/fortran/mpitally.f90
	$(AM_V_GEN)$(MPIFC) -c $(srcdir)/mpiwrap/fortran/mpitally.f90 -o mpitally-module.o && touch $@
CLEANFILES += mpitally.mod mpitally-module.o
endif
