include analysis/model/local.mk
include analysis/timeline/local.mk
include analysis/words/local.mk
include analysis/status/local.mk
include analysis/findings/local.mk
include analysis/views/local.mk
include analysis/render/local.mk
include analysis/export/local.mk
include analysis/cli/local.mk

# $(write_registry) HEADER TYPE SUFFIX ARRAY FILE...: a list of what the files define, in their order.
write_registry = $(SHELL) $(srcdir)/analysis/registry.sh
EXTRA_DIST += analysis/registry.sh
include analysis/python/local.mk
