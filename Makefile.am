ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src
AM_CFLAGS = -std=c11 -pthread -fno-semantic-interposition -Wall -Wextra -Wshadow \
	-Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef $(WERROR) $(SANITIZE)

pkgconfigdir = $(libdir)/pkgconfig

bin_PROGRAMS =
pkglibexec_PROGRAMS =
check_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =
include_HEADERS =
BUILT_SOURCES =
CLEANFILES =
TESTS =
EXTRA_DIST = CHANGELOG.md LICENSE README.md autogen.sh setup.cfg .clang-format .clang-tidy docs examples scripts

# A fragment adds NAME.pc.in here. Its folders are relative to its own, so a prefix can be moved.
PKGCONFIG_TEMPLATES =
EXTRA_DIST += $(PKGCONFIG_TEMPLATES)

include src/base/local.mk
include analysis/cli/front/local.mk
if CORE
include src/components/local.mk
include src/components/perf_event/local.mk
include src/core/local.mk
include src/papi/local.mk
include src/tools/local.mk
endif
if ANALYSIS
include src/trace/local.mk
include src/trace/spool/local.mk
include src/trace/node.mk
include src/log/local.mk
include analysis/local.mk
include analysis/model/open.mk
endif
if WRAPPER
include mpiwrap/runtime/local.mk
include mpiwrap/runtime/helper/local.mk
include mpiwrap/loader/local.mk
include mpiwrap/launch/centre/local.mk
include mpiwrap/adapter/local.mk
include mpiwrap/local.mk
endif
include packaging/local.mk
include tests/local.mk
include tests/install/local.mk

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(pkgconfigdir)"
	for template in $(PKGCONFIG_TEMPLATES); do \
	    sed -e "s|%libdir%|\$${pcfiledir}/$(call relative,$(pkgconfigdir),$(libdir))|" \
	        -e "s|%includedir%|\$${pcfiledir}/$(call relative,$(pkgconfigdir),$(includedir))|" \
	        -e 's|%version%|$(VERSION)|' "$(srcdir)/$$template" \
	        >"$(DESTDIR)$(pkgconfigdir)/$$(basename $$template .in)" || exit; \
	done

uninstall-local:
	for template in $(PKGCONFIG_TEMPLATES); do \
	    rm -f "$(DESTDIR)$(pkgconfigdir)/$$(basename $$template .in)"; \
	done

# A folder in EXTRA_DIST is copied from the build tree too, with whatever was made in it.
dist-hook:
	cd "$(distdir)" && rm -f $(check_PROGRAMS) $(TEST_LOGS) $(TEST_LOGS:.log=.trs)
	find "$(distdir)" \( -name __pycache__ -o -name .deps -o -name .libs -o -name .dirstamp \
	    -o -name '*.o' -o -name '*.l[oa]' \) -prune -exec rm -rf {} +
