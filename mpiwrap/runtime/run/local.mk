libruntime_la_SOURCES += mpiwrap/runtime/run/directory.c mpiwrap/runtime/run/directory.h \
	mpiwrap/runtime/run/identity.c mpiwrap/runtime/run/identity.h \
	mpiwrap/runtime/run/world.h
