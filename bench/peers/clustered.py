"""Standard errors clustered by `word`, by polars and NumPy."""

import sys

import numpy as np
import polars as pl

table = pl.read_csv(sys.argv[1], schema_overrides={"word": pl.Categorical})
x = table.select(pl.repeat(1.0, pl.len()), pl.exclude("word", "y")).to_numpy()
y, group = table["y"].to_numpy(), table["word"].to_physical().to_numpy().astype(np.intp)
bread = np.linalg.inv(x.T @ x)
residual = y - x @ (bread @ (x.T @ y))
scores = np.array([np.bincount(group, column * residual) for column in x.T])
(n, p), groups = x.shape, table["word"].n_unique()
print(*np.sqrt(np.diag(bread @ scores @ scores.T @ bread) * groups / (groups - 1) * (n - 1) / (n - p)))
