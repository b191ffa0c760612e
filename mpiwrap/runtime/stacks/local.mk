libruntime_la_SOURCES += \
	mpiwrap/runtime/stacks/affinity.c mpiwrap/runtime/stacks/affinity.h \
	mpiwrap/runtime/stacks/descriptors.c mpiwrap/runtime/stacks/descriptors.h \
	mpiwrap/runtime/stacks/in_mpi.c mpiwrap/runtime/stacks/in_mpi.h \
	mpiwrap/runtime/stacks/limit.c mpiwrap/runtime/stacks/limit.h \
	mpiwrap/runtime/stacks/pauses.c mpiwrap/runtime/stacks/pauses.h \
	mpiwrap/runtime/stacks/places.c mpiwrap/runtime/stacks/places.h \
	mpiwrap/runtime/stacks/records.c mpiwrap/runtime/stacks/records.h \
	mpiwrap/runtime/stacks/ring.c mpiwrap/runtime/stacks/ring.h \
	mpiwrap/runtime/stacks/running.c mpiwrap/runtime/stacks/running.h \
	mpiwrap/runtime/stacks/running_state.h \
	mpiwrap/runtime/stacks/sampler.c mpiwrap/runtime/stacks/sampler.h \
	mpiwrap/runtime/stacks/scheduler.c mpiwrap/runtime/stacks/scheduler.h \
	mpiwrap/runtime/stacks/split.c mpiwrap/runtime/stacks/split.h \
	mpiwrap/runtime/stacks/survey.h \
	mpiwrap/runtime/stacks/tree.c mpiwrap/runtime/stacks/tree.h \
	mpiwrap/runtime/stacks/unseen.c mpiwrap/runtime/stacks/unseen.h \
	mpiwrap/runtime/stacks/watch.c mpiwrap/runtime/stacks/watch.h
