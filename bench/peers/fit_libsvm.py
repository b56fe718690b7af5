"""From a LIBSVM file to its weights."""

import sys

from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import Ridge

x, y = load_svmlight_file(sys.argv[1])
print(*Ridge(alpha=1e-9).fit(x.toarray(), y).coef_)
