# For rattler-build, in an unpacked release tarball; packaging/build does all that.
package:
  name: mpitally
  version: ${{ env.get("MPITALLY_RELEASE") }}

source:
  path: ../..
  use_gitignore: false

build:
  number: 0
  skip: not linux
  script: build.sh

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - make
    - pkg-config
    - protobuf-c
    # Only the MPIs' headers are used, and two MPIs cannot share an environment.
    - mpich >=5
  host:
    - openmpi
    - python
    - hdf5 * nompi_*
    - papi # which holds libpfm4
    - isa-l
    - libdeflate
    - xxhash
    - elfutils
    - jansson
    - libevent
    - protobuf-c
    # What libdw's pkg-config file requires.
    - zlib
    - bzip2
    - liblzma-devel
    - zstd
  run:
    - papi
    - protobuf-c
    - python
  ignore_run_exports:
    from_package: [openmpi, mpich, xxhash, zlib, bzip2, liblzma-devel, zstd]

tests:
  - script:
      - mpitally --version | grep -c 'adapter for' | grep -x 3
      - python -c 'import mpitally'

about:
  summary: Find out where an MPI job's time went, and which code caused it
  license: BSD-3-Clause
  license_file: LICENSE
