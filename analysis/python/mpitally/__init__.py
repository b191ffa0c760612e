"""Read an mpitally run as pandas frames, and name regions of a Python program.

    run = mpitally.open("mpitally-app")
    run.hotspots.groupby("function").self_seconds.sum()

    with mpitally.region("solve"):
        ...
"""

from ._command import Error
from ._region import Region, region
from ._run import PartialWarning, Run, open

__all__ = ["Error", "PartialWarning", "Region", "Run", "open", "region"]
