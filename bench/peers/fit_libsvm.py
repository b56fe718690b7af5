"""From a LIBSVM file to its weights: on dense rows, on sparse ones, or on sparse ones with λ cross-validated."""

import sys

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import KFold

path, way = sys.argv[1:]
x, y = load_svmlight_file(path)
if way == "cross-validated":
    folds = KFold(10, shuffle=True, random_state=42)
    model = RidgeCV(np.logspace(-4, 4, 25), cv=folds, scoring="neg_mean_squared_error")
else:
    model = Ridge(alpha=1e-9, tol=1e-10)
print(*model.fit(x.toarray() if way == "dense" else x, y).coef_)
