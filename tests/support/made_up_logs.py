"""Finished logs with a summary of one's choice, written from the format's description."""

import ctypes
import struct

_xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
_xxh3.argtypes, _xxh3.restype = (ctypes.c_char_p, ctypes.c_size_t), ctypes.c_uint64
SUMMARY, JOB = 2, 3


def checked(data):
    return data + struct.pack("<Q", _xxh3(data, len(data)))


def header(version=1, finished=1):
    return checked(struct.pack("<16sIiiiq64s16s", b"mpitally log\n", version, 1, 1, finished, 0,
                               b"", b""))


def segment(kind, body):
    return checked(struct.pack("<QIIQQQ", 0x9f746e656d676573, kind, 0, 0, len(body),
                               _xxh3(body, len(body)))) + body


def summary(job_id, program="app", command=None, ranks=4, start=1e9, wall=100, lost=0, complete=1,
            finding="", nodes=None):
    """Times are seconds. `nodes` gives each one's compute time beside the others', or 0."""
    nodes = nodes or {"node": 0}
    numbers = [ranks, *(round(time * 1e9) for time in (start, wall, wall * ranks, lost,
                                                       1 - lost / wall / ranks)), complete]
    texts = [str(job_id), "", program, command or program, "imbalance" * bool(finding), finding]
    return (struct.pack(f"<III{len(numbers)}q", len(numbers), len(nodes), len(texts), *numbers)
            + b"".join(struct.pack("<ff", ratio, ratio - 1) for ratio in nodes.values())
            + b"".join(text.encode(errors="surrogateescape") + b"\0" for text in [*texts, *nodes]))


def log(body, tables=b"tables"):
    return header() + segment(SUMMARY, body) + segment(JOB, tables)


def write(folder, job_id, **facts):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{job_id}.mpitally"
    path.write_bytes(log(summary(job_id, **facts)))
    return path
