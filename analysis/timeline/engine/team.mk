libtimeline_la_SOURCES += analysis/timeline/engine/team.c analysis/timeline/engine/team.h
