# From registers and a stack to frames.
libruntime_la_SOURCES += \
	mpiwrap/runtime/calls/paths.c mpiwrap/runtime/calls/paths.h \
	mpiwrap/runtime/unwind/build_id.c mpiwrap/runtime/unwind/build_id.h \
	mpiwrap/runtime/unwind/bytes.h \
	mpiwrap/runtime/unwind/code_cache.c mpiwrap/runtime/unwind/code_cache.h \
	mpiwrap/runtime/unwind/cpu.h \
	mpiwrap/runtime/unwind/cpu_aarch64.c \
	mpiwrap/runtime/unwind/cpu_ppc64.c \
	mpiwrap/runtime/unwind/cpu_x86_64.c \
	mpiwrap/runtime/unwind/eh_frame.c mpiwrap/runtime/unwind/eh_frame.h \
	mpiwrap/runtime/unwind/expression.c mpiwrap/runtime/unwind/expression.h \
	mpiwrap/runtime/unwind/frame_table.c mpiwrap/runtime/unwind/frame_table.h \
	mpiwrap/runtime/unwind/memory.c mpiwrap/runtime/unwind/memory.h \
	mpiwrap/runtime/unwind/modules.c mpiwrap/runtime/unwind/modules.h \
	mpiwrap/runtime/unwind/python.c mpiwrap/runtime/unwind/python.h \
	mpiwrap/runtime/unwind/python_layouts.c mpiwrap/runtime/unwind/python_layouts.h \
	mpiwrap/runtime/unwind/python_lines.c mpiwrap/runtime/unwind/python_lines.h \
	mpiwrap/runtime/unwind/rule.c mpiwrap/runtime/unwind/rule.h \
	mpiwrap/runtime/unwind/stack.h \
	mpiwrap/runtime/unwind/unwind.c mpiwrap/runtime/unwind/unwind.h \
	mpiwrap/runtime/unwind/walk.c mpiwrap/runtime/unwind/walk.h
