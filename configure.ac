AC_PREREQ([2.69])
AC_INIT([mpitally], [0.1.0])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AS
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AC_ARG_VAR([PYTHON], [Python 3, for the generators and the tests])
AC_PATH_PROG([PYTHON], [python3], [], [/usr/bin:$PATH])
AS_IF([test -z "$PYTHON"], [MT_MISSING([Python 3], [python3], [python3])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])
AC_ARG_ENABLE([sanitizer],
    [AS_HELP_STRING([--enable-sanitizer=LIST], [build with -fsanitize=LIST])],
    [AC_SUBST([SANITIZE], ["-fsanitize=$enableval -fno-sanitize-recover=all"])])

MT_OPTIONAL([mpi], [the wrapper and the parallel merge])
MT_OPTIONAL([libpfm], [the counting core, the PAPI layer and the wrapper])
MT_OPTIONAL([hdf5], [the analysis and the wrapper])
MT_OPTIONAL([otf2], [the OTF2 export])
MT_OPTIONAL([perfetto], [the Perfetto export])

# Libraries of their own before glibc 2.34.
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([timer_create], [rt])

PKG_CHECK_MODULES([JANSSON], [jansson], [],
    [MT_MISSING([Jansson], [libjansson-dev], [jansson-devel])])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])

MT_MPI_FUNCTIONS
AS_IF([test "$with_mpi" != no], [MT_MPI
    MT_FORTRAN])
AS_IF([test "$with_libpfm" != no],
    [AC_CHECK_LIB([pfm], [pfm_initialize], [AC_SUBST([PFM_LIBS], [-lpfm])],
        [MT_MISSING([libpfm4], [libpfm4-dev], [libpfm-devel], [use --without-libpfm])])])
AS_IF([test "$with_hdf5" != no], [
    PKG_CHECK_MODULES([HDF5], [hdf5-serial >= 1.10.3], [],
        [PKG_CHECK_MODULES([HDF5], [hdf5 >= 1.10.3], [],
            [MT_MISSING([HDF5], [libhdf5-dev], [hdf5-devel], [use --without-hdf5])])])
    MT_PACKER_HDF5
    PKG_CHECK_MODULES([ISAL], [libisal], [], [MT_MISSING([ISA-L], [libisal-dev], [isa-l-devel])])
    PKG_CHECK_MODULES([DEFLATE], [libdeflate], [],
        [MT_MISSING([libdeflate], [libdeflate-dev], [libdeflate-devel])])
    PKG_CHECK_MODULES([DW], [libdw], [], [MT_MISSING([libdw], [libdw-dev], [elfutils-devel])])
    PKG_CHECK_MODULES([LIBEVENT], [libevent_core >= 2.1 libevent_extra], [],
        [MT_MISSING([libevent], [libevent-dev], [libevent-devel])])
    AC_CHECK_HEADER([xxhash.h], [], [MT_MISSING([xxHash], [libxxhash-dev], [xxhash-devel])])
    AC_CHECK_LIB([stdc++], [__cxa_demangle], [:],
        [MT_MISSING([libstdc++], [g++], [libstdc++-devel])])
], [with_otf2=no with_perfetto=no])
AS_IF([test "$with_otf2" != no],
    [PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [AC_DEFINE([HAVE_OTF2], [1], [The OTF2 export is built.])],
        [with_otf2="no (needs libotf2-trace-dev 3.0)"])])
AS_IF([test "$with_perfetto" != no], [
    AC_PATH_PROG([PROTOC_C], [protoc-c])
    PKG_CHECK_MODULES([PROTOBUF_C], [libprotobuf-c], [], [PROTOC_C=])
    AS_IF([test -n "$PROTOC_C"],
        [AC_DEFINE([HAVE_PERFETTO], [1], [The Perfetto export is built.])],
        [with_perfetto="no (needs libprotobuf-c-dev and protobuf-c-compiler)"])])
AS_IF([test -n "$mt_missing"], [AC_MSG_ERROR([missing dependencies:$mt_missing])])

with_wrapper=no
AS_IF([test "$with_mpi$with_libpfm$with_hdf5" = yesyesyes],
    [AS_CASE([$host_cpu], [x86_64|aarch64|powerpc64le], [with_wrapper=yes],
        [with_wrapper="no (mpiwrap/loader/stubs.S has nothing for $host_cpu)"])])
AS_IF([test "$with_wrapper" != yes], [mt_adapters= mt_adapter_lines=])
AC_DEFINE_UNQUOTED([MT_ADAPTER_LINES], ["$mt_adapter_lines"], [The adapters, for --version.])
AM_CONDITIONAL([CORE], [test "$with_libpfm" = yes])
AM_CONDITIONAL([ANALYSIS], [test "$with_hdf5" = yes])
AM_CONDITIONAL([WITH_OPENMPI], [test -n "$OPENMPI_MPICC"])
AM_CONDITIONAL([WITH_MPICH], [test -n "$MPICH_MPICC"])
AM_CONDITIONAL([WITH_MPI_ABI], [test -n "$MPI_ABI_MPICC"])
AM_CONDITIONAL([WRAPPER], [test "$with_wrapper" = yes])
AM_CONDITIONAL([FORTRAN_MODULE], [test "$with_fortran_module" = yes])
AM_CONDITIONAL([OTF2], [test "$with_otf2" = yes])
AM_CONDITIONAL([PERFETTO], [test "$with_perfetto" = yes])
AM_CONDITIONAL([CMOCKA], [test "$have_cmocka" = yes])

# Generated files need their folders, which only dependency tracking would otherwise make.
AC_CONFIG_COMMANDS([folders], [(cd "$srcdir" && find src mpiwrap analysis -type d) | xargs mkdir -p])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
AC_MSG_NOTICE([mpitally $VERSION will build:
  counting core and PAPI layer  $with_libpfm
  MPI wrapper                   $with_wrapper$mt_adapters
  Fortran module                ${with_fortran_module-no}
  analysis                      $with_hdf5
  OTF2 export                   $with_otf2
  Perfetto export               $with_perfetto
  unit tests (libcmocka-dev)    $have_cmocka
  prefix                        $prefix])
