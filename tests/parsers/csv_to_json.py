"""Prints each line of a CSV file as a JSON object. Empty cells become null."""
import csv
import json
import re
import sys


def value_of(cell):
    return json.loads(cell) if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?", cell) else cell or None


with open(sys.argv[1], newline="", encoding="utf-8") as file:
    names, *rows = csv.reader(file, strict=True)
if any(len(row) != len(names) for row in rows):
    sys.exit("a line has another number of cells than the heading")
for row in rows:
    print(json.dumps(dict(zip(names, map(value_of, row)))))
