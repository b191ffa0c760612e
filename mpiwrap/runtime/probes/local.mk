libruntime_la_SOURCES += mpiwrap/loader/module.c \
	mpiwrap/runtime/probes/allowed_cpus.c mpiwrap/runtime/probes/allowed_cpus.h \
	mpiwrap/runtime/probes/file_uses.c mpiwrap/runtime/probes/file_uses.h \
	mpiwrap/runtime/probes/files.c mpiwrap/runtime/probes/files.h \
	mpiwrap/runtime/probes/io_call.c mpiwrap/runtime/probes/io_call.h \
	mpiwrap/runtime/probes/io_time.c mpiwrap/runtime/probes/io_time.h \
	mpiwrap/runtime/probes/io_wrappers.c mpiwrap/runtime/probes/io_wrappers.h \
	mpiwrap/runtime/probes/marks.c mpiwrap/runtime/probes/marks.h \
	mpiwrap/runtime/probes/memory.c mpiwrap/runtime/probes/memory.h \
	mpiwrap/runtime/probes/mpi_files.c mpiwrap/runtime/probes/mpi_files.h \
	mpiwrap/runtime/probes/probes.c mpiwrap/runtime/probes/probes.h \
	mpiwrap/runtime/probes/proc_file.c mpiwrap/runtime/probes/proc_file.h \
	mpiwrap/runtime/probes/saved_files.c mpiwrap/runtime/probes/saved_files.h \
	mpiwrap/runtime/probes/snapshot.c mpiwrap/runtime/probes/snapshot.h \
	mpiwrap/runtime/probes/stdio_wrappers.c mpiwrap/runtime/probes/stdio_wrappers.h \
	mpiwrap/runtime/probes/waiting.c mpiwrap/runtime/probes/waiting.h
