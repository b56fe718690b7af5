"""From a CSV file and known coefficients to a CSV of predictions."""

import json
import sys
from pathlib import Path

import pandas as pd

weights = pd.Series(dict(json.loads(Path(sys.argv[1]).read_text())["coefficients"]))
table = pd.read_csv(sys.argv[2], engine="pyarrow").drop(columns="y")
words = table.pop("word").map({term[5:]: w for term, w in weights.items() if "=" in term}).fillna(0.0)
(weights["intercept"] + table @ weights[table.columns] + words).to_csv(sys.stdout, index=False, header=False)
