libviews_la_SOURCES += \
	analysis/views/charts/charts.c analysis/views/charts/charts.h analysis/views/charts/lanes.c \
	analysis/views/charts/lanes.h analysis/views/charts/timeline.c analysis/views/charts/timeline.h
