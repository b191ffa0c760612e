libviews_la_SOURCES += analysis/views/charts/blocks.c analysis/views/charts/blocks.h \
	analysis/views/charts/call_labels.c analysis/views/charts/call_labels.h \
	analysis/views/charts/charts.c analysis/views/charts/charts.h \
	analysis/views/charts/counts.c analysis/views/charts/counts.h \
	analysis/views/charts/flame.c analysis/views/charts/flame.h \
	analysis/views/charts/focus.c analysis/views/charts/focus.h \
	analysis/views/charts/labels.c analysis/views/charts/labels.h \
	analysis/views/charts/lanes.c analysis/views/charts/lanes.h \
	analysis/views/charts/sample_order.c analysis/views/charts/sample_order.h \
	analysis/views/charts/source.c analysis/views/charts/source.h \
	analysis/views/charts/source_file.c analysis/views/charts/source_file.h \
	analysis/views/charts/timeline.c analysis/views/charts/timeline.h \
	analysis/views/charts/trace.c analysis/views/charts/trace.h
