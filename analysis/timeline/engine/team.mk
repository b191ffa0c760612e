libtimeline_la_SOURCES += analysis/timeline/engine/team.c analysis/timeline/engine/team.h \
	analysis/timeline/engine/team_progress.c analysis/timeline/engine/team_progress.h \
	analysis/timeline/engine/team_threads.c analysis/timeline/engine/team_threads.h \
	analysis/timeline/engine/team_transport.h
