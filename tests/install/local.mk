# Each of these tests builds the project anew, so they have a target of their own.
EXTRA_DIST += tests/install/distribution.py tests/install/packages.py

check-install: stage
	MPITALLY_TEST_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) -m pytest "$(srcdir)/tests/install/distribution.py" $(PYTEST_ARGS)

# Three optimized builds, one with conda-forge's compiler.
check-packages: stage
	MPITALLY_TEST_BUILD="$(abs_builddir)" PYTHONDONTWRITEBYTECODE=1 \
	    $(PYTHON) -m pytest "$(srcdir)/tests/install/packages.py" $(PYTEST_ARGS)

.PHONY: check-install check-packages
