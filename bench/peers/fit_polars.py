"""From a CSV or Parquet file to the weights of its numeric columns, by polars and the normal equations."""

import sys

import numpy as np
import polars as pl

path = sys.argv[1]
table = pl.read_csv(path) if path.endswith(".csv") else pl.read_parquet(path)
numbers = table.drop("word", "y").with_columns(one=1.0)
x = numbers.hstack(table["word"].to_dummies(drop_first=True).cast(pl.Float64)).to_numpy()
print(*np.linalg.solve(x.T @ x, x.T @ table["y"].to_numpy())[: numbers.width - 1])
