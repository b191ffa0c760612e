include_HEADERS += mpiwrap/include/mpitally.h
PKGCONFIG_TEMPLATES += mpiwrap/mpitally.pc.in

# The module holds interfaces only, so its object file is not needed.
fortrandir = $(includedir)
dist_fortran_DATA = mpiwrap/include/mpitally.f90
if FORTRAN_MODULE
nodist_fortran_DATA = mpitally.mod
mpitally.mod: mpiwrap/include/mpitally.f90
	$(AM_V_GEN)$(MPIFC) -c $(srcdir)/mpiwrap/include/mpitally.f90 -o mpitally-module.o && touch $@
CLEANFILES += mpitally.mod mpitally-module.o
endif
