# MT_MPI
# Finds one MPI for each ABI, by its compiler wrapper. The wrappers' flags are used with CC, so that
# only what needs MPI sees it. MPICC ends as the first that was found, MPIFC and MPIRUN as its kin.
AC_DEFUN([MT_MPI], [
AC_ARG_VAR([MPICC], [MPI C compiler wrapper to try before the usual names])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper (default: the one beside the first MPICC)])
AC_ARG_VAR([MPIRUN], [MPI launcher, for the tests (default: the one beside the first MPICC)])
AC_ARG_WITH([adapters], [AS_HELP_STRING([--with-adapters=MPICC,MPICC],
    [build adapters from these MPIs' compiler wrappers alone (default: from all in PATH)])])
AS_CASE([$with_adapters],
    [no], [AC_MSG_ERROR([the wrapper needs an adapter; use --without-mpi to leave it out])],
    [yes|''], [mt_given=$MPICC mt_usual="mpicc mpicc.openmpi mpicc.mpich mpicc_abi mpiicx mpiicc"],
    [mt_given="$MPICC,$with_adapters" mt_usual=])
mt_first= mt_adapters=
while test -n "$mt_given"; do
    mt_compiler=$(echo ${mt_given%%,*})
    AS_CASE([$mt_given], [*,*], [mt_given=${mt_given@%:@*,}], [mt_given=])
    AS_CASE([$mt_compiler], [''], [continue], ['~/'*], [mt_compiler=$HOME${mt_compiler@%:@?}])
    mt_try_mpi "$mt_compiler" ||
        MT_MISSING([MPI ($mt_compiler $mt_result)], [libopenmpi-dev], [openmpi-devel], [use --without-mpi])
done
for mt_compiler in $mt_usual; do
    AS_IF([command -v $mt_compiler >/dev/null], [mt_try_mpi $mt_compiler])
done
AS_IF([test -z "$mt_first$mt_missing"],
    [MT_MISSING([MPI (no mpicc in PATH)], [libopenmpi-dev], [openmpi-devel], [use --without-mpi])])
MPICC=$mt_first
: "${MPIFC=$(echo "$MPICC" | sed 's/mpicc\(@<:@^\/@:>@*\)$/mpifort\1/')}"
: "${MPIRUN=$(echo "$MPICC" | sed 's/mpicc\(@<:@^\/@:>@*\)$/mpirun\1/')}"
AC_SUBST([MPI_CFLAGS])
m4_foreach_w([abi], [OPENMPI MPICH MPI_ABI], [m4_foreach_w([part], [MPICC CFLAGS LIBDIR], [
AC_SUBST(abi[_]part)])])
])

# MT_MPI_FUNCTIONS
# The shell functions behind MT_MPI.
AC_DEFUN([MT_MPI_FUNCTIONS], [
# mt_read_flags: sets mt_cflags, mt_header and mt_libdir from the command line in mt_shown.
mt_read_flags() {
    mt_cflags= mt_header= mt_libdir=
    for mt_word in $mt_shown; do
        mt_word=$(echo "$mt_word" | tr -d "\"'")
        AS_CASE([$mt_word],
            [-I*], [mt_cflags="$mt_cflags -isystem${mt_word@%:@-I}"
                test -f "${mt_word@%:@-I}/mpi.h" && : "${mt_header:=${mt_word@%:@-I}/mpi.h}"],
            [-D_FORTIFY_SOURCE*], [],
            [-D*|-U*], [mt_cflags="$mt_cflags $mt_word"],
            [-L*], [: "${mt_libdir:=${mt_word@%:@-L}}"])
    done
}

# mt_is_header_hidden: whether the user's own flags lead to another mpi.h, which mt_other then names.
mt_is_header_hidden() {
    mt_other=$(echo '@%:@include <mpi.h>' | $CC $mt_cflags $CPPFLAGS $CFLAGS -E - 2>&AS_MESSAGE_LOG_FD |
        sed -n 's|^@%:@ 1 "\(.*/mpi\.h\)".*|\1|p' | head -n 1)
    test -n "$mt_header" && test -n "$mt_other" && ! cmp -s "$mt_header" "$mt_other"
}

# mt_read_header: sets mt_abi, mt_title and mt_release from the mpi.h that mt_cflags lead to.
mt_read_header() {
    cat >conftest.c <<'END'
@%:@include <mpi.h>
@%:@if defined MPI_ABI || (defined MPI_ABI_VERSION && !defined OPEN_MPI && !defined MPICH)
mt_found STANDARD MPI_VERSION . MPI_SUBVERSION
@%:@elif defined OPEN_MPI
mt_found OPENMPI OMPI_MAJOR_VERSION . OMPI_MINOR_VERSION . OMPI_RELEASE_VERSION
@%:@elif defined MPICH
mt_found MPICH_ABI MPICH_VERSION
@%:@endif
END
    set -- $($CC $mt_cflags $CPPFLAGS -E -P conftest.c 2>&AS_MESSAGE_LOG_FD | sed -n 's/^mt_found//p')
    rm -f conftest.c
    AS_CASE([$[]1],
        [OPENMPI], [mt_abi=OPENMPI mt_title='Open MPI' mt_release='Open MPI'],
        [MPICH_ABI], [mt_abi=MPICH mt_title='MPICH, MVAPICH, Intel MPI, Cray MPICH' mt_release=MPICH],
        [STANDARD], [mt_abi=MPI_ABI mt_title='the standard ABI' mt_release=MPI],
        [return 1])
    shift
    mt_release="$mt_release $(echo "$[]*" | tr -d '" ')"
}

# mt_try_mpi WRAPPER: takes it if it is the first of its ABI. On failure mt_result says why.
mt_try_mpi() {
    AC_MSG_CHECKING([for MPI behind $[]1])
    mt_shown=$($[]1 -show 2>/dev/null || $[]1 --cray-print-opts=all 2>/dev/null)
    mt_read_flags
    AS_IF([test -z "$mt_shown"], [mt_result="does not answer -show"],
        [mt_is_header_hidden],
        [mt_result="is hidden by $mt_other; take that out of CPPFLAGS, CFLAGS and CPATH"],
        [mt_read_header], [mt_result=],
        [mt_result="has no mpi.h of Open MPI, of MPICH's family or of the standard ABI"])
    AS_IF([test -n "$mt_result"], [AC_MSG_RESULT([no: it $mt_result]); return 1])
    AS_CASE([" $mt_abis "], [*" $mt_abi "*],
        [AC_MSG_RESULT([$mt_release, which an earlier adapter serves]); return 0])
    AC_MSG_RESULT([$mt_release])
    mt_abis="$mt_abis $mt_abi"
    eval "${mt_abi}_MPICC=\$[]1 ${mt_abi}_CFLAGS=\$mt_cflags ${mt_abi}_LIBDIR=\$mt_libdir"
    AS_IF([test -z "$mt_first"], [mt_first=$[]1 MPI_CFLAGS=$mt_cflags])
    mt_adapters="$mt_adapters
    $mt_title: from $mt_release ($[]1)"
    mt_adapter_lines="${mt_adapter_lines}adapter for $mt_title (built from $mt_release)\\n"
}
])
