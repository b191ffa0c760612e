# MT_MPI
# Finds the flags behind MPICC, and names the Fortran compiler and the launcher beside it.
# The flags are used with CC, so that only what needs MPI links it.
AC_DEFUN([MT_MPI], [
AC_ARG_VAR([MPICC], [MPI C compiler wrapper, such as mpicc.mpich])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper (default: the one beside MPICC)])
AC_ARG_VAR([MPIRUN], [MPI launcher, for the tests (default: the one beside MPICC)])
: "${MPICC=mpicc}"
: "${MPIFC=$(echo "$MPICC" | sed 's/mpicc\(@<:@^\/@:>@*\)$/mpifort\1/')}"
: "${MPIRUN=$(echo "$MPICC" | sed 's/mpicc\(@<:@^\/@:>@*\)$/mpirun\1/')}"
AC_MSG_CHECKING([for MPI behind $MPICC])
for mt_word in $($MPICC -show 2>/dev/null); do
    AS_CASE([$mt_word],
        [-I*], [MPI_CFLAGS="$MPI_CFLAGS $(echo "$mt_word" | sed s/-I/-isystem/)"],
        [-L*|-l*|-Wl,*], [MPI_LIBS="$MPI_LIBS $mt_word"])
done
AS_IF([test -n "$MPI_LIBS"], [AC_MSG_RESULT([$MPI_LIBS])],
    [AC_MSG_RESULT([no])
     MT_MISSING([MPI ($MPICC)], [libopenmpi-dev], [openmpi-devel], [use --without-mpi])])
AC_SUBST([MPI_CFLAGS])
AC_SUBST([MPI_LIBS])
])
