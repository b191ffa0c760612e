# MT_FORTRAN
# Finds the shared libraries behind MPIFC that hold MPI's Fortran bindings. Recording Fortran calls
# needs only those; the module for regions also needs a compiler that works.
AC_DEFUN([MT_FORTRAN], [
AC_MSG_CHECKING([for the Fortran bindings behind $MPIFC])
mt_directories=
for mt_word in $($MPIFC -show 2>/dev/null); do
    AS_CASE([$mt_word],
        [-L*], [mt_directories="$mt_directories ${mt_word@%:@-L}"],
        [-l*mpi*], [
            mt_file=lib${mt_word@%:@-l}.so
            mt_path=$($CC -print-file-name="$mt_file")
            for mt_directory in $mt_directories; do
                AS_IF([test -f "$mt_directory/$mt_file"], [mt_path=$mt_directory/$mt_file; break])
            done
            AS_IF([test -f "$mt_path"], [MPI_FORTRAN_FILES="$MPI_FORTRAN_FILES $mt_path"])])
done
AC_MSG_RESULT([${MPI_FORTRAN_FILES:-no}])
AC_SUBST([MPI_FORTRAN_FILES])
AC_CHECK_TOOL([READELF], [readelf], [readelf])
with_fortran_calls=yes
AS_IF([test -z "$MPI_FORTRAN_FILES"], [with_fortran_calls="no (needs $MPIFC)"])

AC_MSG_CHECKING([whether $MPIFC compiles modules])
printf '%s\n' 'module conftest' 'end module' >conftest.f90
AS_IF([$MPIFC -c conftest.f90 >&AS_MESSAGE_LOG_FD 2>&1 && test -f conftest.mod],
    [with_fortran_module=yes], [with_fortran_module="no (needs gfortran)"])
rm -f conftest.f90 conftest.o conftest.mod
AC_MSG_RESULT([$with_fortran_module])
])
