"""An HTML report: the data that it is drawn from, and what its timeline shows in a Browser."""

import json
import re

CANVAS = "#timeline canvas"
LEFT, TOP, LANE = 84, 22, 44  # of the lanes in the canvas
STEPS_HEIGHT = 18


def page(job, trace="trace", *options):
    job.mpitally("report", trace, "--html", "report.html", *options)
    return job.directory / "report.html"


def data_of(job, trace=None):
    page = job.mpitally("report", trace or job.trace, "--html", "-").stdout
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.S).group(1))


def table_of(data, name):
    """Its rows as dictionaries by the names of the columns. Times are nanoseconds."""
    (table,) = [table for table in data["tables"] if table["name"] == name]
    return [{column["name"]: cell["value"] if isinstance(cell, dict) else cell
             for column, cell in zip(table["columns"], row) if not column["isHidden"]}
            for row in table["rows"]]


def point(browser, rank, share, depth=0.15):
    """The place of a share of the time in view, at a depth in a rank's lane."""
    left, top, width, _ = browser.box(CANVAS)
    top += TOP + STEPS_HEIGHT * len(browser.texts("#steps"))
    return left + LEFT + share * (width - LEFT), top + (rank + depth) * LANE


def tip_at(browser, x, y):
    browser.mouse("Moved", x, y)
    return browser.texts("#tip")[0]


def ink_at(browser, x, y):
    """The name of the colour that the timeline has at a point."""
    left, top, _, _ = browser.box(CANVAS)
    return browser.evaluate(f"""{{
        const pen = document.querySelector("{CANVAS}").getContext("2d");
        const seen = String(pen.getImageData({x - left}, {y - top}, 1, 1).data.slice(0, 3));
        ["compute", "mpi", "wait", "ink", "call0"].find(name => String(rgb(name)) === seen) }}""")


def remarks(browser):
    return browser.texts("#timeline .caption")[0]
