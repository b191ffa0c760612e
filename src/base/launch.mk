libbase_la_SOURCES += src/base/launcher.c src/base/launcher.h
