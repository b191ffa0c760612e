# The rows of a profile, free of HDF5.
noinst_LTLIBRARIES += libprofile.la
libprofile_la_SOURCES = src/trace/idle.c src/trace/idle.h src/trace/library.h \
	src/trace/team.c src/trace/team.h \
	src/trace/code.h src/trace/profile.c src/trace/rank.h

# What a running rank needs of the spool's format.
noinst_LTLIBRARIES += libspool_format.la
libspool_format_la_SOURCES = src/trace/spool/adding.h \
	src/trace/spool/checked.h \
	src/trace/spool/cursor.c src/trace/spool/cursor.h \
	src/trace/spool/excerpt.h \
	src/trace/spool/format.c src/trace/spool/format.h \
	src/trace/spool/record.h \
	src/trace/spool/slot.c src/trace/spool/slot.h \
	src/trace/spool/totals.c src/trace/spool/totals.h

noinst_LTLIBRARIES += libspool.la
libspool_la_SOURCES = src/trace/spool/definitions.c src/trace/spool/definitions.h \
	src/trace/spool/files.c src/trace/spool/files.h \
	src/trace/spool/memory.c src/trace/spool/memory.h \
	src/trace/spool/format1.c src/trace/spool/format1.h \
	src/trace/spool/gaps.c src/trace/spool/gaps.h \
	src/trace/spool/header.c src/trace/spool/header.h \
	src/trace/spool/inspect.c \
	src/trace/spool/operations.c src/trace/spool/operations.h \
	src/trace/spool/pack.c src/trace/spool/pack.h \
	src/trace/spool/pending.c src/trace/spool/pending.h \
	src/trace/spool/reader.c src/trace/spool/reader.h \
	src/trace/spool/spool.c src/trace/spool/spool.h \
	src/trace/spool/stacks.c src/trace/spool/stacks.h \
	src/trace/spool/summary.c src/trace/spool/summary.h \
	src/trace/spool/walk.c src/trace/spool/walk.h
# Vectors made of a record's fields only stall the processor.
libspool_la_CFLAGS = $(AM_CFLAGS) -fno-tree-slp-vectorize
libspool_la_LIBADD = libspool_format.la

pkglibexec_PROGRAMS += mpitally-pack
mpitally_pack_SOURCES = src/trace/spool/packer.c
mpitally_pack_LDFLAGS = -Wl,--as-needed
mpitally_pack_LDADD = libspool.la libtables.la libbase.la $(PACKER_HDF5_LIBS)

# For tests/faults/test_damaged_spools.py.
check_PROGRAMS += tests/faults/flip_bits
tests_faults_flip_bits_LDADD = libspool.la libtrace.la libbase.la

if CMOCKA
check_PROGRAMS += tests/unit/test_spool
TESTS += tests/unit/test_spool
tests_unit_test_spool_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_unit_test_spool_LDADD = libspool.la libtrace.la libbase.la $(CMOCKA_LIBS)
endif
