# What a centre needs to have the wrapper in every process.
libmpitally_la_SOURCES += mpiwrap/launch/centre/containers.c

modulefiledir = $(pkgdatadir)/modulefiles
nodist_pkgdata_SCRIPTS = mpiwrap/launch/centre/installed/task-prolog
nodist_modulefile_DATA = mpiwrap/launch/centre/installed/mpitally
EXTRA_DIST += mpiwrap/launch/centre/task-prolog mpiwrap/launch/centre/modulefile
CLEANFILES += $(nodist_pkgdata_SCRIPTS) $(nodist_modulefile_DATA)

fill_in_centre_file = $(MKDIR_P) $(@D) && \
	sed -e "s|%libdir%|$(call relative,$(pkgdatadir),$(libdir))|" \
	    -e "s|%bindir%|$(call relative,$(pkgdatadir),$(bindir))|" $< >$@
mpiwrap/launch/centre/installed/task-prolog: mpiwrap/launch/centre/task-prolog Makefile
	$(AM_V_GEN)$(fill_in_centre_file)
mpiwrap/launch/centre/installed/mpitally: mpiwrap/launch/centre/modulefile Makefile
	$(AM_V_GEN)$(fill_in_centre_file)
