"""The data that an HTML report is drawn from."""

import json
import re


def data_of(job, trace=None):
    page = job.mpitally("report", trace or job.trace, "--html", "-").stdout
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.S).group(1))


def table_of(data, name):
    """Its rows as dictionaries by the names of the columns. Times are nanoseconds."""
    (table,) = [table for table in data["tables"] if table["name"] == name]
    return [{column["name"]: cell["value"] if isinstance(cell, dict) else cell
             for column, cell in zip(table["columns"], row) if not column["isHidden"]}
            for row in table["rows"]]
