EXTRA_DIST += packaging/build packaging/cmake packaging/conda packaging/debian packaging/spack

cmakedir = $(libdir)/cmake/mpitally
nodist_cmake_DATA = packaging/installed/mpitallyConfig.cmake \
	packaging/installed/mpitallyConfigVersion.cmake
CLEANFILES += $(nodist_cmake_DATA)

packaging/installed/%.cmake: packaging/cmake/%.cmake.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|%version%|$(VERSION)|' \
	    -e "s|%lib_to_include%|$(call relative,$(libdir),$(includedir))|" \
	    -e "s|%lib_to_bin%|$(call relative,$(libdir),$(bindir))|" $< >$@
