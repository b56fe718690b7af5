"""The lasso's weights, with λ from 10 folds × 100 values, by polars and LassoCV on the Gram matrix."""

import sys

import polars as pl
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold

table = pl.read_csv(sys.argv[1])
search = LassoCV(eps=1e-4, cv=KFold(10, shuffle=True, random_state=42), precompute=True, copy_X=False)
print(*search.fit(table.drop("word", "y").to_numpy(), table["y"].to_numpy()).coef_)
