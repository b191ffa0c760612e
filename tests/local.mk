# Unit tests (cmocka) are listed beside the code they test. Everything else is pytest, run
# against a copy installed in stage/, so that it meets the files that a user has.
EXTRA_DIST += tests/analysis tests/bench tests/conftest.py tests/faults tests/findings tests/fixtures \
	tests/mpi tests/papi tests/probes tests/slurm tests/support tests/tools

stage: all
	$(AM_V_GEN)$(MAKE) $(AM_MAKEFLAGS) install prefix="$(abs_builddir)/stage" >/dev/null
	$(AM_V_at)printf '%s\n' '[build]' 'mpicc=$(MPICC)' 'mpifc=$(MPIFC)' 'mpirun=$(MPIRUN)' \
	    'sanitize=$(SANITIZE)' 'openmpi=$(OPENMPI_MPICC)' 'mpich=$(MPICH_MPICC)' >stage/build.ini

# make check-system PYTEST_ARGS='-k ring'. MPITALLY_TEST_MPI=mpich picks the second MPI.
check-system: stage $(check_PROGRAMS)
	MPITALLY_TEST_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) -m pytest "$(srcdir)/tests" $(PYTEST_ARGS)

clean-local:
	rm -rf stage test-programs

.PHONY: stage check-system
