"""screenshot.py PAGE PICTURE: draw an HTML report down to its flame graph, for docs/report.png."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.browser import Browser  # noqa: E402

with tempfile.TemporaryDirectory() as directory:
    browser = Browser(directory)
    browser.open(Path(sys.argv[1]))
    _, top, _, height = browser.box("#flame")
    bottom = top + height + browser.evaluate("scrollY")
    browser.open(Path(sys.argv[1]), height=int(bottom) + 12)
    browser.screenshot(Path(sys.argv[2]))
    browser.close()
