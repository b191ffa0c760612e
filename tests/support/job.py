"""Running programs, mpirun and mpitally in a test's own directory, always with a time limit."""

import csv
import io
import os
import subprocess

from support import build

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1,monitoring",
    "OMPI_MCA_btl": "self,vader,tcp",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "UCX_TLS": "self,sm",
    "HWLOC_COMPONENTS": "-gl,-opencl,-pci",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # MPI libraries leak, and a preloaded wrapper comes before the sanitizer's runtime.
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0:exitcode=99",
    "UBSAN_OPTIONS": "print_stacktrace=1:exitcode=99",
}


class Job:
    def __init__(self, directory):
        self.directory = directory
        self.trace = directory / "trace"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("MPITALLY_")}
        self.env.update(ENVIRONMENT, PATH=f"{build.PREFIX}/bin:{os.environ['PATH']}")

    def start(self, *command, env=None):
        """Start a command. Finish it with finish()."""
        return subprocess.Popen(
            [str(word) for word in command], cwd=self.directory, env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            encoding="utf-8", errors="replace")

    @staticmethod
    def finish(process, status=0, timeout=120):
        """Wait for a started command and check its exit status, unless that is None."""
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            Job.stop(process)
            raise
        assert status in (None, process.returncode), (
            f"{process.args} exited with {process.returncode}\n{stdout}\n{stderr}")
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    @staticmethod
    def stop(process):
        """End a started command, and return what it printed. mpirun passes the signal on to its
        ranks; Open MPI's can then hang itself if one of them was in MPI_Finalize."""
        process.terminate()
        try:
            return process.communicate(timeout=10)
        except subprocess.TimeoutExpired:
            process.kill()
            return process.communicate(timeout=10)

    def run(self, *command, status=0, timeout=120, env=None):
        return self.finish(self.start(*command, env=env), status, timeout)

    def mpirun(self, ranks, *command, **options):
        return self.run(build.MPIRUN, "-np", ranks, *command, **options)

    def record(self, ranks, *command, **options):
        """Trace into self.trace. The command may begin with options of `record`."""
        return self.mpirun(ranks, "mpitally", "record", "-o", self.trace, *command, **options)

    def mpitally(self, *arguments, **options):
        return self.run("mpitally", *arguments, **options)

    def query(self, table, trace=None, *options):
        """Rows as dictionaries: numbers as int or float, an empty field as None."""
        text = self.mpitally("query", trace or self.trace, table, *options).stdout
        return [{k: typed(v) for k, v in row.items()} for row in csv.DictReader(io.StringIO(text))]

    def summary(self, trace=None):
        return {row["key"]: row["value"] for row in self.query("summary", trace)}


def typed(text):
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text or None
