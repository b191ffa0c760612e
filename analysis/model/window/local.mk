# A part of a run as a job of its own.
libmodel_la_SOURCES += \
	analysis/model/window/clip.c analysis/model/window/clip.h \
	analysis/model/window/clip_calls.c analysis/model/window/clip_calls.h \
	analysis/model/window/clip_counters.c analysis/model/window/clip_counters.h \
	analysis/model/window/clip_files.c analysis/model/window/clip_files.h \
	analysis/model/window/clip_frame_counters.c analysis/model/window/clip_frame_counters.h \
	analysis/model/window/clip_paths.c analysis/model/window/clip_paths.h \
	analysis/model/window/clip_regions.c analysis/model/window/clip_regions.h \
	analysis/model/window/clip_samples.c analysis/model/window/clip_samples.h \
	analysis/model/window/clip_traffic.c analysis/model/window/clip_traffic.h \
	analysis/model/window/cut.c analysis/model/window/cut.h \
	analysis/model/window/finish.c analysis/model/window/finish.h \
	analysis/model/window/holes.c analysis/model/window/holes.h \
	analysis/model/window/long_rows.c analysis/model/window/long_rows.h \
	analysis/model/window/part.h \
	analysis/model/window/ranges.c analysis/model/window/ranges.h \
	analysis/model/window/request.c analysis/model/window/request.h \
	analysis/model/window/scope.c analysis/model/window/scope.h \
	analysis/model/window/window.c analysis/model/window/window.h
