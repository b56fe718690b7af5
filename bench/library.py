"""Workloads on arrays that are already in memory."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import polars as pl
import polars_ds as pds
from polars_ds.linear_models import LR
from sklearn.linear_model import LinearRegression, Ridge, SGDRegressor
from sklearn.model_selection import KFold

from harness import DATASETS, Array, Contest, in_process, worker


def normal_rows(rows: int, columns: int) -> tuple[Array, Array]:
    rng = np.random.default_rng(rows + columns)
    x = rng.standard_normal((rows, columns))
    return x, 3 + x @ rng.standard_normal(columns) + rng.standard_normal(rows)


def weights(model: LinearRegression) -> Array:
    return np.append(model.intercept_, model.coef_)


def normal_equations(x: Array, y: Array) -> tuple[Array, Array]:
    """XᵀX and Xᵀy with a column of ones in front, which is never built."""
    sums = np.ones(len(y)) @ x
    return np.block([[len(y), sums], [sums[:, None], x.T @ x]]), np.append(y.sum(), y @ x)


@contextmanager
def descent() -> Iterator[Contest]:
    table = pd.read_csv(DATASETS / "crime" / "crime-train.csv").to_numpy()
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
    if rows > columns:  # These have no minimum-norm fit.
        peers |= {
            "NumPy on XᵀX": lambda: np.linalg.solve(*normal_equations(x, y)).astype(float),
            "polars-ds lin_reg": on_frame,
            "polars-ds LR": on_array,
        }
    repeats = 51 if x.size <= 100_000 else 1
    with worker("ols", x, y, repeats) as ours:
        timed = {name: in_process(peer, repeats) for name, peer in peers.items()}
        yield Contest(ours, timed, tolerance)


@contextmanager
def ridge_cv() -> Iterator[Contest]:
    x, y = normal_rows(100_000, 100)
    lambdas = np.logspace(-2, 4, 25)

    def path(gram: Array, moment: Array) -> Array:
        """A column of weights for each λ."""
        mean = gram[0, 1:] / gram[0, 0]
        values, vectors = np.linalg.eigh(gram[1:, 1:] - np.outer(mean, gram[0, 1:]))
        w = vectors @ ((vectors.T @ (moment[1:] - mean * moment[0]))[:, None] / (values[:, None] + lambdas))
        return np.vstack([moment[0] / gram[0, 0] - mean @ w, w])

    def on_grams() -> Array:
        folds = [normal_equations(x[rows], y[rows]) for _, rows in KFold(10, shuffle=True, random_state=42).split(x)]
        gram, moment = (np.sum(part, axis=0) for part in zip(*folds, strict=True))
        errors = np.zeros(len(lambdas))
        for own_gram, own_moment in folds:
            w = path(gram - own_gram, moment - own_moment)
            errors += np.einsum("ij,ij->j", w, own_gram @ w) - 2 * own_moment @ w
        return path(gram, moment)[:, errors.argmin()]

    with worker("ridge-cv", x, y) as ours:
        yield Contest(ours, {"NumPy on each fold's XᵀX": in_process(on_grams)})


@contextmanager
def sgd(rows: int, columns: int) -> Iterator[Contest]:
    x, y = normal_rows(rows, columns)
    peer = SGDRegressor(penalty=None, learning_rate="constant", eta0=1e-4, max_iter=5, tol=None, random_state=42)
    with worker("sgd", x, y) as ours:
        # The two shuffle differently, so they agree only to within the noise of SGD.
        yield Contest(ours, {"scikit-learn SGDRegressor": in_process(lambda: weights(peer.fit(x, y)))}, tolerance=0.02)
