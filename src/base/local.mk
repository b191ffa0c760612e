# Installed programs find each other by relative paths, so a prefix can be moved.
relative = $$(realpath -ms --relative-to='$(1)' '$(2)')
src/base/layout.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' \
	    MT_BIN_TO_LIBEXEC "$(call relative,$(bindir),$(pkglibexecdir))" \
	    MT_BIN_TO_LIB "$(call relative,$(bindir),$(libdir))" \
	    MT_BIN_TO_PKGLIB "$(call relative,$(bindir),$(pkglibdir))" \
	    MT_LIBEXEC_TO_DATA "$(call relative,$(pkglibexecdir),$(pkgdatadir))" \
	    MT_LIB_TO_ADAPTERS "$(call relative,$(libdir),$(pkglibdir))" \
	    MT_LIB_TO_LIBEXEC "$(call relative,$(pkglibdir),$(pkglibexecdir))" >$@
BUILT_SOURCES += src/base/layout.h
CLEANFILES += src/base/layout.h
AM_CPPFLAGS += -I$(builddir)/src

noinst_LTLIBRARIES += libbase.la
libbase_la_SOURCES = src/base/array.c src/base/array.h src/base/clock.c src/base/clock.h \
	src/base/date.c src/base/date.h \
	src/base/descriptor.c src/base/descriptor.h src/base/error.c src/base/error.h \
	src/base/hash_map.c src/base/hash_map.h src/base/heap.h \
	src/base/inline.h src/base/install.c src/base/install.h \
	src/base/launcher.c src/base/launcher.h src/base/options.c src/base/options.h \
	src/base/pool.c src/base/pool.h src/base/quantity.c src/base/quantity.h src/base/rows.h src/base/bisect.h \
	src/base/role.h src/base/text.c src/base/text.h
libbase_la_LIBADD = -ldl -lm

if CMOCKA
check_PROGRAMS += tests/unit/test_base
TESTS += tests/unit/test_base
tests_unit_test_base_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_base_LDADD = libbase.la $(CMOCKA_LIBS)
endif
