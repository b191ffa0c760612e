# MT_FORTRAN
# Only the module for regions needs a Fortran compiler. Calls are recorded without one.
AC_DEFUN([MT_FORTRAN], [
AC_MSG_CHECKING([whether $MPIFC compiles modules])
printf '%s\n' 'module conftest' 'end module' >conftest.f90
AS_IF([$MPIFC -c conftest.f90 >&AS_MESSAGE_LOG_FD 2>&1 && test -f conftest.mod],
    [with_fortran_module=yes], [with_fortran_module="no (needs gfortran)"])
rm -f conftest.f90 conftest.o conftest.mod
AC_MSG_RESULT([$with_fortran_module])
])
