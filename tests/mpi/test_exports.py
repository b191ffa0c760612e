"""The wrapper's exports against the MPI library's."""

import re

import pytest

from support import build

pytestmark = pytest.mark.both_mpis

CALLBACK = "a predefined callback, which programs pass to MPI and never call"
FORTRAN_HELPER = "an internal helper of the Fortran bindings"

LEFT_OUT = {} if build.IS_MPICH else {
    "MPIX_Query_cuda_support": "it has no PMPI twin to forward to",
    **dict.fromkeys([
        "MPI_COMM_DUP_FN", "MPI_COMM_NULL_COPY_FN", "MPI_COMM_NULL_DELETE_FN",
        "MPI_CONVERSION_FN_NULL", "MPI_DUP_FN", "MPI_NULL_COPY_FN", "MPI_NULL_DELETE_FN",
        "MPI_TYPE_DUP_FN", "MPI_TYPE_NULL_COPY_FN", "MPI_TYPE_NULL_DELETE_FN", "MPI_WIN_DUP_FN",
        "MPI_WIN_NULL_COPY_FN", "MPI_WIN_NULL_DELETE_FN"], CALLBACK),
    **dict.fromkeys(["MPI_AINT_ADD_F90", "MPI_AINT_DIFF_F90", "MPI_WTICK_F90", "MPI_WTIME_F90"],
                    FORTRAN_HELPER),
}


def functions_of(job, library):
    rows = map(str.split, job.run("nm", "-D", "--defined-only", library).stdout.splitlines())
    return {name for _, kind, name in rows if kind in "TW" and re.match(r"MPIX?_", name)}


def test_every_function_of_the_library_is_wrapped_or_left_out_by_name(job):
    wrapper = build.LIBDIR / "libmpitally.so"
    library = re.search(r"libmpi(?:ch)?\.so\S* => (\S+)", job.run("ldd", wrapper).stdout)[1]
    exported, wrapped = functions_of(job, library), functions_of(job, wrapper)
    assert len(exported) > 400
    assert exported - wrapped == set(LEFT_OUT)
    # Names in capitals alone are Fortran's.
    assert {name for name in wrapped - exported if not name.isupper()
            and not re.search(r"_f(08)?$", name)} == set()
