"""Small file systems of each kind, mounted for a test. They need root."""

import contextlib
import errno
import mmap
import os
import subprocess
import tempfile

import pytest

KINDS = ("tmpfs", "btrfs", "fuse")


def call(*command):
    subprocess.run([str(word) for word in command], check=True, timeout=60,
                   stdout=subprocess.DEVNULL)


def has_shared_mappings(directory):
    with tempfile.TemporaryFile(dir=directory) as file:
        file.truncate(4096)
        try:
            mmap.mmap(file.fileno(), 4096).close()
        except OSError:
            return False
    return True


@contextlib.contextmanager
def mounted(kind, parent, mebibytes=256):
    """Gives the empty top directory. `fuse` lies over a tmpfs, and has no shared mappings."""
    if os.geteuid():
        pytest.skip("mounting needs root")
    top = parent / kind
    top.mkdir(parents=True)
    with contextlib.ExitStack() as stack:
        if kind == "tmpfs":
            call("mount", "-t", "tmpfs", "-o", f"size={mebibytes}m", "none", top)
        elif kind == "btrfs":
            image = parent / "image"
            stack.callback(image.unlink)
            call("truncate", "-s", f"{max(mebibytes, 128)}M", image)
            call("mkfs.btrfs", "-q", image)
            call("mount", "-o", "loop", image, top)
        else:
            below = stack.enter_context(mounted("tmpfs", parent / "below", mebibytes))
            call("bindfs", "--multithreaded", "-o", "direct_io", below, top)
        stack.callback(call, "umount", "--lazy", top)
        assert has_shared_mappings(top) == (kind != "fuse")
        yield top


def fill(top):
    """Takes all the room that is left, also what a sync sets free. Returns the file that did."""
    filler = top / "filler"
    with open(filler, "ab", buffering=0) as file:
        for size in (1 << 20, 4096, 4096):
            with pytest.raises(OSError) as full:
                while True:
                    file.write(bytes(size))
            assert full.value.errno == errno.ENOSPC
            call("sync", "-f", top)
    return filler
