# Shared by the scripts that build mpitally under build/. Sourcing it moves to the top folder.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Open MPI refuses root, and more ranks than cores, unless told otherwise.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

configure_and_make() {
    local directory=build/$1
    [ -f configure ] || ./autogen.sh || return
    # libtool, which runs for every file, takes half as long under Debian's sh as under bash.
    if [ ! -f "$directory/Makefile" ] || [ "$(cat "$directory/arguments")" != "$*" ]; then
        (cd "$directory" && CONFIG_SHELL=/bin/sh ../../configure "${@:2}") || return
        echo "$*" >"$directory/arguments"
    fi
    make -C "$directory" -j"$(nproc)" stage
}

# build NAME [CONFIGURE_ARGUMENT...]: build in build/NAME and install in build/NAME/stage.
build() {
    local log=build/$1/build.log
    mkdir -p "build/$1"
    echo "Building in build/$1 (log: $log)"
    configure_and_make "$@" >"$log" 2>&1 && return
    tail -n 40 "$log" >&2
    return 1
}
