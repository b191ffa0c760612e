# From registers and a stack to frames.
libruntime_la_SOURCES += mpiwrap/runtime/calls/paths.h \
	mpiwrap/runtime/unwind/stack.h \
	mpiwrap/runtime/unwind/unwind.h
