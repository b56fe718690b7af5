"""The weights of each column's first three powers, by polars and the normal equations."""

import sys

import numpy as np
import polars as pl

table = pl.read_csv(sys.argv[1])
powers = [pl.col(name).pow(k).alias(f"{name}^{k}") for name in table.columns[:-2] for k in (1, 2, 3)]
x = table.select(pl.repeat(1.0, pl.len()), *powers).to_numpy()
print(*np.linalg.solve(x.T @ x, x.T @ table["y"].to_numpy())[1:])
