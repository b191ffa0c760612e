"""screenshot.py PAGE PICTURE: draw an HTML report down to its charts, as for docs/report.png."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.browser import Browser  # noqa: E402

with tempfile.TemporaryDirectory() as directory:
    browser = Browser(directory)
    browser.open(Path(sys.argv[1]))
    _, top, _, _ = browser.box("#tables")
    top += browser.evaluate("scrollY")
    browser.open(Path(sys.argv[1]), height=int(top))
    browser.screenshot(Path(sys.argv[2]))
    browser.close()
