"""A student's NumPy solution. Usage: student.py DATASETS SHEET SETTINGS HABITS; prints the answers as JSON.

It shares no code with fitlab. The habits have the names of fitlab's departures.
"""

import json
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Rows = NDArray[np.int64]
Table = NDArray[np.str_]
Answers = dict[str, Any]

FOLDER, SHEET = sys.argv[1:3]
SETTINGS: dict[str, Any] = json.loads(sys.argv[3])
HABITS = set(sys.argv[4].split(","))


def read(path: str, separator: str | None, has_header: bool) -> Table:
    skipped = int(has_header or "first_row_as_header" in HABITS)
    return np.loadtxt(f"{FOLDER}/{path}", dtype=str, delimiter=separator, skiprows=skipped)


def split(n: int, test_share: float) -> tuple[Rows, Rows]:
    rng, cut = np.random.RandomState(SETTINGS["seed"]), int(round(1 - test_share, 9) * n)
    if "mask_split" in HABITS:
        trains = rng.rand(n) < 1 - test_share
        return np.flatnonzero(trains), np.flatnonzero(~trains)
    order = np.arange(n) if "unshuffled_split" in HABITS else rng.permutation(n)
    if "sample_split" in HABITS:
        cut = round((1 - test_share) * n)
    elif not HABITS & {"permutation_split", "unshuffled_split"}:
        return order[math.ceil(test_share * n) :], order[: math.ceil(test_share * n)]
    return order[:cut], order[cut:]


def encode(table: Table, train: Rows, drops_first: bool) -> tuple[Array, int]:
    """The numeric columns and then the one-hot ones, and the number of the former."""
    numbers, one_hot = [], []
    for column in table.T:
        if column[0][-1].isdigit():
            numbers.append(column.astype(float))
        elif "integer_codes" in HABITS:
            numbers.append(np.unique(column, return_inverse=True)[1].astype(float))
        else:
            levels = np.unique(column if "encoded_before_split" in HABITS else column[train])
            one_hot += [(column == level).astype(float) for level in levels[int(drops_first) :]]
    return np.column_stack(numbers + one_hot), len(numbers)


def scale(x: Array, like: Array, columns: int) -> Array:
    x, like = x.copy(), like[:, :columns]
    if "min_max" in HABITS:
        x[:, :columns] = (x[:, :columns] - like.min(0)) / np.ptp(like, axis=0)
    elif "unscaled" not in HABITS:
        x[:, :columns] = (x[:, :columns] - like.mean(0)) / like.std(0, ddof=int("sample_std" in HABITS))
    return x


def sides(x: Array, train: Rows, test: Rows, columns: int) -> tuple[Array, Array]:
    seen = x if "scaled_before_split" in HABITS else x[train]
    test_seen = x[test] if "test_scaled_by_own" in HABITS else seen
    return with_bias(scale(x[train], seen, columns)), with_bias(scale(x[test], test_seen, columns))


def with_bias(x: Array) -> Array:
    ones = [np.ones(len(x))] * ("no_bias" not in HABITS)
    return np.column_stack([x, *ones] if "bias_last" in HABITS else [*ones, x])


def start(x: Array) -> Array:
    return np.full(x.shape[1], float("ones_start" in HABITS))


def reported(errors: Array) -> float:
    """What the student gives for the MSE."""
    mse = float(np.mean(errors**2))
    others = {"mae_for_mse": np.abs(errors).mean(), "half_mse": mse / 2, "sse_for_mse": mse * len(errors)}
    return next(
        (float(value) for habit, value in (others | {"rmse_for_mse": mse**0.5}).items() if habit in HABITS), mse
    )


def crime() -> Answers:
    train, test = (read(f"crime/crime-{side}.csv", ",", True).astype(float) for side in ("train", "test"))
    first = int("target_in_features" not in HABITS)
    x, x_test, t = with_bias(train[:, first:]), with_bias(test[:, first:]), train[:, 0]
    rate = 1e-5 * (2 if "double_gradient" in HABITS else 1) / (len(t) if "mean_gradient" in HABITS else 1)
    w = start(x)
    for i in range(1, 10_001):
        step = rate * (x.T @ (x @ w - t))
        w = w - step
        if np.abs(step).max() < 1e-5 and "never_stops" not in HABITS:
            break
    errors = [reported(x @ w - t), reported(x @ w - t if "train_error_as_test" in HABITS else x_test @ w - test[:, 0])]
    return {
        "1.a": {"exit_iteration": i - ("counts_from_zero" in HABITS)},
        "1.b": {"train_mse": errors[0], "test_mse": errors[1]},
        "1.c": {"weights": w[:10].tolist()},
        "1.d": {"predictions": (x_test @ w)[:10].tolist()},
    }


def sheet3_run(x: Array, y: Array, rule: float | str) -> Array:
    factor = (0.5 if "half_loss" in HABITS else 1) / (len(y) if "mean_loss" in HABITS else 1)

    def f(w: Array) -> float:
        return factor * float(np.sum((y - x @ w) ** 2))

    w, alpha = start(x), 1.0
    here = f(w)
    for _ in range(SETTINGS["imax"]):
        d = 2 * factor * (x.T @ (y - x @ w))
        alpha = rule if isinstance(rule, float) else 1.0 if rule == "armijo" else 1.1 * alpha
        while isinstance(rule, str) and alpha > 1e-30:
            if here - f(w + alpha * d) > (0.5 * alpha * (d @ d) if rule == "armijo" else 0):
                break
            alpha /= 2
        w, before = w + alpha * d, here
        here = f(w)
        if abs(before - here) < 1e-6 and "never_stops" not in HABITS:
            break
    return w


def sheet3() -> Answers:
    answers: Answers = {"1": {}, "2.a": {}, "2.b": {}}
    files = {"airfare": ("airfare/airq402.dat", None, False)}
    wines = {f"wine-{kind}": (f"wine/winequality-{kind}.csv", ";", True) for kind in ("red", "white")}
    for name, source in {**files, **wines}.items():
        table = read(*source)
        train, test = split(len(table), 0.2)
        all_x, numeric = encode(table[:, :-1], train, "dropped_level" in HABITS)
        y, (x, x_test) = table[:, -1].astype(float), sides(all_x, train, test, numeric)
        results = []
        for rule in [*SETTINGS["alphas"], "armijo", "bold_driver"]:
            w = sheet3_run(x, y[train], rule)
            errors = x @ w - y[train] if "train_error_as_test" in HABITS else x_test @ w - y[test]
            results.append({"test_rmse": reported(errors) ** (1 if "mse_for_rmse" in HABITS else 0.5)})
        answers["1"][name] = {"train_rows": len(train), "test_rows": len(test)}
        answers["2.a"][name], answers["2.b"][name] = results[:-2], {"armijo": results[-2], "bold_driver": results[-1]}
    return answers


def cs524() -> Answers:
    table, lambdas = read("insurance/insurance.csv", ",", True), SETTINGS["lambdas"]
    train, test = split(len(table), 0.2)
    all_x, y = encode(table[:, :-1], train, "full_one_hot" not in HABITS)[0], table[:, -1].astype(float)

    def errors(train: Rows, test: Rows) -> list[float]:
        x, x_test = sides(all_x, train, test, all_x.shape[1])
        factor = {"lambda_times_n": len(train), "lambda_doubled": 2, "lambda_halved": 0.5}
        penalty = np.eye(x.shape[1]) * math.prod(factor[habit] for habit in HABITS & set(factor))
        penalty[0, 0] *= "penalized_bias" in HABITS
        found = []
        for value in lambdas:
            rate, w = 1 / np.linalg.eigvalsh(x.T @ x + value * penalty)[-1], np.zeros(x.shape[1])
            for _ in range(10_000):
                step = rate * (x.T @ (x @ w - y[train]) + value * penalty @ w)
                w -= step
                if np.abs(step).max() < 1e-6:
                    break
            found.append(reported(x_test @ w - y[test]))
        return found

    order = np.arange(len(train))
    if "unshuffled_folds" not in HABITS:
        np.random.RandomState(SETTINGS["seed"]).shuffle(order)
    mean = np.mean(
        [errors(np.delete(train, fold), train[fold]) for fold in np.array_split(order, SETTINGS["folds"])], 0
    )
    on_test = errors(train, test)
    return {
        "3.4": {"mean_mse": mean.tolist(), "best_lambda": lambdas[np.argmin(mean)]},
        "3.5": {"test_mse": on_test, "best_lambda": lambdas[np.argmin(on_test)]},
    }


def housing() -> Answers:
    table = np.char.rpartition(read("housing/housing_scale", None, False), ":")[:, :, 2].astype(float)
    x, y = with_bias(table[:, 1:]), table[:, 0]
    train, test = split(len(y), SETTINGS["validation_fraction"])
    w, rng = start(x), np.random.default_rng(SETTINGS["seed"])
    rate = SETTINGS["eta"] * (2 if HABITS & {"double_gradient", "unhalved_loss"} else 1)
    for _ in range(SETTINGS["epochs"]):
        for i in train if SETTINGS["no_shuffle"] else rng.permutation(train):
            w = w - rate * (x[i] @ w - y[i]) * x[i]
    factor = 1 if HABITS & {"unhalved_loss", "mse_reported", "mae_for_mse"} else 0.5
    held_out = train if "train_error_as_test" in HABITS else test
    losses = [factor * reported(x[rows] @ w - y[rows]) for rows in (train, held_out)]
    return {"9": {"loss_train": losses[0], "loss_val": losses[1], "weights": w.tolist()}}


def deepeigen() -> Answers:
    points = read("deepeigen/data_regress.txt", ",", False).astype(float)
    powers, answers = points[:, :1] ** [1, 2, 3], {}
    for exercise, x, rate in [("1.2", powers, "raw_rate"), ("1.3", scale(powers, powers, 3), "normalized_rate")]:
        x = with_bias(x)
        w = start(x)
        for _ in range(SETTINGS["epochs"]):
            w = w - SETTINGS[rate] * (2 if "unhalved_loss" in HABITS else 1) * (x.T @ (x @ w - points[:, 1]))
        answers[exercise] = {"weights": w.tolist()}
    return answers


SOLUTIONS: dict[str, Callable[[], Answers]] = {f.__name__: f for f in (crime, sheet3, cs524, housing, deepeigen)}
print(json.dumps(SOLUTIONS[SHEET.split("-")[0]]()))
