include analysis/model/local.mk
include analysis/timeline/local.mk
include analysis/report/local.mk
include analysis/report/html/local.mk
include analysis/report/status/local.mk
include analysis/export/local.mk
include analysis/cli/local.mk
