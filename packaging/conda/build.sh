#!/bin/bash
set -euo pipefail
# A Fortran module is tied to its compiler, so only the module's source is installed.
./configure --prefix="$PREFIX" --disable-dependency-tracking --disable-static-hdf5 \
    --with-adapters="$PREFIX/bin/mpicc,$BUILD_PREFIX/bin/mpicc,$BUILD_PREFIX/bin/mpicc_abi" \
    PYTHON="$PYTHON" MPIFC=false
make -j"$CPU_COUNT" install pythonsitedir="$SP_DIR"
find "$PREFIX/lib" "$PREFIX/libexec" -path '*mpitally*' -name '*.la' -delete
