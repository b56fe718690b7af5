"""From a CSV or Parquet file to the weights of its numeric columns."""

import sys

import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

path = sys.argv[1]
table = pd.read_csv(path, engine="pyarrow") if path.endswith(".csv") else pd.read_parquet(path)
y, word = table.pop("y"), table.pop("word").astype("category")
if len(word.cat.categories) > 100:
    levels = sparse.csr_array(([1.0] * len(y), (range(len(y)), word.cat.codes)))
    x = sparse.hstack([sparse.csr_array(table.to_numpy()), levels], format="csr")
else:
    x = pd.concat([table, pd.get_dummies(word, drop_first=True, dtype=float)], axis=1)
print(*Ridge(alpha=1e-9, tol=1e-8).fit(x, y).coef_[: table.shape[1]])
