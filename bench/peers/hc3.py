"""HC3 standard errors, by polars and NumPy."""

import sys

import numpy as np
import polars as pl

table = pl.read_csv(sys.argv[1])
x, y = table.select(pl.repeat(1.0, pl.len()), pl.exclude("word", "y")).to_numpy(), table["y"].to_numpy()
projected = x @ np.linalg.inv(x.T @ x)
scale = (y - x @ (projected.T @ y)) / (1 - np.einsum("ij,ij->i", projected, x))
print(*np.sqrt(np.einsum("ij,ij,i->j", projected, projected, scale**2)))
