# `make install pythonsitedir=DIR` puts the package elsewhere.
pythonsitedir = $(shell $(PYTHON) $(srcdir)/analysis/python/site_directory.py "$(prefix)")
pythonpackagedir = $(pythonsitedir)/mpitally
dist_pythonpackage_DATA = analysis/python/mpitally/__init__.py analysis/python/mpitally/_command.py \
	analysis/python/mpitally/_frame.py analysis/python/mpitally/_region.py \
	analysis/python/mpitally/_run.py analysis/python/mpitally/py.typed
EXTRA_DIST += analysis/python/site_directory.py
