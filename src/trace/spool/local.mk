# The rows of a profile, free of HDF5.
noinst_LTLIBRARIES += libprofile.la
libprofile_la_SOURCES = src/trace/profile.c src/trace/rank.h
