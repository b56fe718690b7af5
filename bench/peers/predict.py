"""From a CSV file and known coefficients to a CSV of predictions, by polars."""

import json
import sys
from pathlib import Path

import polars as pl

weights = dict(json.loads(Path(sys.argv[1]).read_text())["coefficients"])
levels = {term.removeprefix("word="): weights.pop(term) for term in list(weights) if "=" in term}
intercept = weights.pop("intercept")
terms = [pl.col("word").replace_strict(levels, default=0.0), *(pl.col(name) * w for name, w in weights.items())]
pl.scan_csv(sys.argv[2]).select(intercept + pl.sum_horizontal(terms)).sink_csv(sys.stdout.buffer, include_header=False)
