"""Workloads that time a whole process, against a script that does the same job."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from harness import DATASETS, DEV, RELEASE, ROOT, SCRATCH, Array, Contest, Timed, process

OUT = SCRATCH / "out"
PEERS = ROOT / "bench" / "peers"


def numbers(out: bytes) -> Array:
    return np.array(out.split(), dtype=float)


def script(name: str, *arguments: str | Path) -> Timed:
    return process([sys.executable, PEERS / f"{name}.py", *arguments], numbers)


def r_script(label: str, name: str, path: Path, *packages: str) -> dict[str, Timed]:
    """The peer under its label, or none where R or one of its packages is not installed."""
    load = "; ".join(f"library({package})" for package in packages)
    if shutil.which("Rscript") and not subprocess.run(["Rscript", "-e", load], capture_output=True).returncode:
        return {label: process(["Rscript", PEERS / f"{name}.R", path], numbers)}
    print(f"{label} is skipped, as it is not installed", file=sys.stderr)
    return {}


def table(rows: int, columns: int, levels: int, suffix: str) -> Path:
    """Standard normal columns with six decimals, a column of words unless `levels` is 0, and y."""
    path = SCRATCH / f"table-{rows}-{columns}-{levels}.{suffix}"
    if not path.exists():
        rng = np.random.default_rng(rows)
        x, level = rng.standard_normal((rows, columns)).round(6), rng.integers(0, max(levels, 1), rows)
        y = (x @ rng.standard_normal(columns) + level % 7 + rng.standard_normal(rows)).round(6)
        frame = pl.from_numpy(x).with_columns(
            word=pl.Series([f"w{i:04}" for i in range(max(levels, 1))]).gather(level), y=y
        )
        partial = path.with_suffix(".partial")
        if suffix == "svm":
            dump_svmlight_file(x, y, str(partial), zero_based=False)
        else:
            frame.write_csv(partial) if suffix == "csv" else frame.write_parquet(partial)
        partial.rename(path)
    return path


def sparse_table(rows: int, columns: int, per_row: int, like_text: bool) -> Path:
    """Standard normal values at random indices. Or ones at indices as rare as words, of which some are collinear."""
    path = SCRATCH / f"sparse-{rows}-{columns}-{per_row}-{like_text}.svm"
    if not path.exists():
        rng = np.random.default_rng(rows)
        shares = np.arange(1, columns + 1) ** (-1.2 if like_text else 0.0)
        cells = np.repeat(np.arange(rows), per_row), rng.choice(columns, rows * per_row, p=shares / shares.sum())
        x = sparse.csr_matrix((rng.standard_normal(rows * per_row).round(4), cells), shape=(rows, columns))
        if like_text:
            x.data[:] = 1
        y = (3 + x @ rng.standard_normal(columns) + rng.standard_normal(rows)).round(4)
        dump_svmlight_file(x, y, str(path.with_suffix(".partial")), zero_based=False)
        path.with_suffix(".partial").rename(path)
    return path


def numeric_weights(out: bytes) -> Array:
    terms = json.loads(out)["coefficients"][1:]
    return np.array([term["estimate"] for term in terms if "=" not in term["term"]])


@contextmanager
def file_to_model(rows: int, columns: int, levels: int, suffix: str) -> Iterator[Contest]:
    path = table(rows, columns, levels, suffix)
    ours = process([RELEASE / "fitlab", "fit", path, "--json"], numeric_weights)
    if suffix == "svm":
        peers = {f"scikit-learn ({way})": script("fit_libsvm", path, way) for way in ["dense", "sparse"]}
    else:
        peers = {"pandas + Ridge": script("fit_table", path)}
        peers |= {"polars + NumPy": script("fit_polars", path)} if levels <= 100 else {}
    if suffix == "csv" and levels <= 100 and columns <= 100:
        peers |= r_script("R with data.table", "fit_table", path, "data.table")
    yield Contest(ours, peers, tolerance=1e-6, rounds=3)


def grouped_fit(rows: int, read: Callable[[bytes], Array], *flags: str) -> tuple[Path, Timed]:
    """A file of 20 numbers and 5,000 groups, and our fit of the numbers."""
    path = table(rows, 20, 5000, "csv")
    return path, process([RELEASE / "fitlab", "fit", path, "--json", "--exclude=word", *flags], read)


def standard_errors(out: bytes) -> Array:
    return np.array([term["std_error"] for term in json.loads(out)["coefficients"]])


@contextmanager
def clustered(rows: int = 1_000_000) -> Iterator[Contest]:
    path, ours = grouped_fit(rows, standard_errors, "--cluster=word")
    in_r = r_script("R with data.table + fixest", "clustered", path, "data.table", "fixest")
    yield Contest(ours, {"polars + NumPy": script("clustered", path)} | in_r, rounds=3)


@contextmanager
def hc3() -> Iterator[Contest]:
    path, ours = grouped_fit(1_000_000, standard_errors, "--se=hc3")
    yield Contest(ours, {"polars + NumPy": script("hc3", path)}, rounds=3)


@contextmanager
def polynomial() -> Iterator[Contest]:
    path, ours = grouped_fit(1_000_000, numeric_weights, "--degree=3")
    yield Contest(ours, {"polars + NumPy": script("polynomial", path)}, rounds=3)


@contextmanager
def lasso_cv() -> Iterator[Contest]:
    path, ours = grouped_fit(1_000_000, numeric_weights, "--l1-ratio=1", "--lambda=auto")
    in_r = r_script("R with glmnet", "lasso_cv", path, "data.table", "glmnet")
    # Each has its own grid, and so ends at a slightly different λ.
    yield Contest(ours, {"polars + LassoCV": script("lasso_cv", path)} | in_r, tolerance=1e-2, rounds=3)


@contextmanager
def sparse_to_model(rows: int, columns: int, per_row: int, like_text: bool = False) -> Iterator[Contest]:
    path = sparse_table(rows, columns, per_row, like_text)
    ours = process([RELEASE / "fitlab", "fit", path, "--json"], numeric_weights)
    yield Contest(ours, {"scikit-learn (sparse)": script("fit_libsvm", path, "sparse")}, tolerance=1e-6, rounds=3)


@contextmanager
def sparse_cv() -> Iterator[Contest]:
    path = sparse_table(30_000, 3000, 10, like_text=False)
    ours = process([RELEASE / "fitlab", "fit", path, "--json", "--lambda=auto", "--no-standardize"], numeric_weights)
    # RidgeCV stops its iterations at a relative residual of 1e-4, and has no setting for that.
    peers = {"scikit-learn RidgeCV": script("fit_libsvm", path, "cross-validated")}
    yield Contest(ours, peers, tolerance=1e-3, rounds=3)


@contextmanager
def predict() -> Iterator[Contest]:
    path, model = table(1_000_000, 20, 10, "csv"), SCRATCH / "model.json"
    subprocess.run([RELEASE / "fitlab", "fit", path, "--model", model], check=True, capture_output=True)
    ours = process([RELEASE / "fitlab", "predict", model, path], lambda out: np.array(out.split()[1:], dtype=float))
    yield Contest(ours, {"polars": script("predict", model, path)}, rounds=3)


@contextmanager
def one_answer() -> Iterator[Contest]:
    def errors(out: bytes) -> Array:
        answer = json.loads(out)["answers"]["1.b"]
        return np.array([answer["train_mse"], answer["test_mse"]])

    ours = process([DEV / "crime-gd", "1.b", "--json", "--out", OUT], errors)
    yield Contest(ours, {"pandas + NumPy": script("crime", DATASETS / "crime")})


@contextmanager
def alone(binary: str, *arguments: str | Path) -> Iterator[Contest]:
    """A dev build, as `cargo run` and `make` use, on a job that has no peer."""
    yield Contest(process([DEV / binary, *arguments, "--out", OUT], lambda _: np.zeros(1), exits=(0, 1)), rounds=3)
