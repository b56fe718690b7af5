"""Workloads on arrays that are already in memory."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
from polars_ds.linear_models import LR
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV, SGDRegressor
from sklearn.model_selection import KFold

from harness import Array, Contest, in_process, worker
from processes import crime_folder


def normal_rows(rows: int, columns: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(rows + columns)
    x = rng.standard_normal((rows, columns))
    return x, 3 + x @ rng.standard_normal(columns) + rng.standard_normal(rows)


def weights(model: LinearRegression) -> Array:
    return np.append(model.intercept_, model.coef_)


@contextmanager
def descent() -> Iterator[Contest]:
    table = pd.read_csv(crime_folder() / "crime-train.csv").to_numpy()
    x, y = np.ascontiguousarray(table[:, 1:]), table[:, 0].copy()

    def on_gram() -> Array:
        design = np.column_stack([np.ones(len(y)), x])
        gram, moment, squares = design.T @ design, design.T @ y, y @ y
        w, gradient, trace = np.zeros(len(moment)), -moment, []
        for _ in range(10_000):
            step = 1e-5 * gradient
            w = w - step
            gradient = gram @ w - moment
            trace.append(0.5 * (w @ (gradient - moment) + squares))
            if np.abs(step).max() < 1e-5:
                break
        return np.append(w, trace)

    with worker("descent", x, y, repeats=9) as ours:
        yield Contest(ours, {"NumPy on XᵀX": in_process(on_gram, repeats=9)})


@contextmanager
def least_squares(
    rows: int, columns: int, by_columns: bool = False, noise: float = 0, tolerance: float = 1e-8
) -> Iterator[Contest]:
    """With `noise`, all columns are one column plus that much noise, which makes them nearly collinear."""
    x, y = normal_rows(rows, columns)
    x = x[:, :1] + noise * x if noise else x
    x = np.asfortranarray(x) if by_columns else x
    frame = pl.from_numpy(x).with_columns(y=y)

    def on_frame() -> Array:
        fit = pds.lin_reg(*frame.columns[:-1], target="y", add_bias=True)
        return np.roll(np.array(frame.select(fit).item()), 1)

    def on_array() -> Array:
        model = LR(has_bias=True).fit(x, y.reshape(-1, 1))
        return np.append(model.bias(), model.coeffs())

    peers = {
        "scikit-learn Ridge": lambda: weights(Ridge(alpha=1e-12 if rows > columns else 1e-7).fit(x, y)),
        "scikit-learn LinearRegression": lambda: weights(LinearRegression(tol=1e-12).fit(x, y)),
    }
    if rows > columns:  # polars-ds has no minimum-norm fit.
        peers |= {"polars-ds lin_reg": on_frame, "polars-ds LR": on_array}
    repeats = 51 if x.size <= 100_000 else 1
    with worker("ols", x, y, repeats) as ours:
        timed = {name: in_process(peer, repeats) for name, peer in peers.items()}
        yield Contest(ours, timed, tolerance)


@contextmanager
def ridge_cv() -> Iterator[Contest]:
    x, y = normal_rows(100_000, 100)
    search = RidgeCV(
        np.logspace(-2, 4, 25), cv=KFold(10, shuffle=True, random_state=42), scoring="neg_mean_squared_error"
    )
    with worker("ridge-cv", x, y) as ours:
        yield Contest(ours, {"scikit-learn RidgeCV": in_process(lambda: weights(search.fit(x, y)))}, rounds=3)


@contextmanager
def sgd(rows: int, columns: int) -> Iterator[Contest]:
    x, y = normal_rows(rows, columns)
    peer = SGDRegressor(penalty=None, learning_rate="constant", eta0=1e-4, max_iter=5, tol=None, random_state=42)
    with worker("sgd", x, y) as ours:
        # The two shuffle differently, so they agree only to within the noise of SGD.
        yield Contest(ours, {"scikit-learn SGDRegressor": in_process(lambda: weights(peer.fit(x, y)))}, tolerance=0.02)
