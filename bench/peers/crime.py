"""Exercise 1.b of the crime sheet, with the descent on XᵀX."""

import sys

import numpy as np
import pandas as pd

tables = [pd.read_csv(f"{sys.argv[1]}/crime-{side}.csv").to_numpy() for side in ("train", "test")]
sides = [(np.column_stack([np.ones(len(table)), table[:, 1:]]), table[:, 0]) for table in tables]
x, y = sides[0]
gram, moment, w = x.T @ x, x.T @ y, np.zeros(x.shape[1])
for _ in range(10_000):
    step = 1e-5 * (gram @ w - moment)
    w -= step
    if np.abs(step).max() < 1e-5:
        break
print(*(np.mean((rows @ w - targets) ** 2) for rows, targets in sides))
