preset_data = src/core/presets/catalogue.txt src/core/presets/codes.txt src/core/presets/generic.ini \
	src/core/presets/amd.ini src/core/presets/arm.ini src/core/presets/intel.ini

src/core/presets/table.c: src/core/presets/generate.py $(preset_data)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) $(srcdir)/src/core/presets/generate.py \
	    $(addprefix $(srcdir)/,$(preset_data)) >$@.tmp && mv $@.tmp $@
CLEANFILES += src/core/presets/table.c
EXTRA_DIST += src/core/presets/generate.py $(preset_data)

noinst_LTLIBRARIES += libpresets.la
libpresets_la_SOURCES = src/core/presets/table.h
nodist_libpresets_la_SOURCES = src/core/presets/table.c
