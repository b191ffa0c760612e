#!/bin/sh
# Generate configure and Makefile.in. A release tarball has them already.
exec autoreconf --install "$(dirname "$0")"
