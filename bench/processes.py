"""Workloads that time a whole process, against a Python script that does the same job."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from harness import DEV, RELEASE, ROOT, SCRATCH, Array, Contest, Timed, process

OUT = SCRATCH / "out"


def crime_folder() -> Path:
    return Path(os.environ.get("FITLAB_DATASETS") or ROOT / "datasets") / "crime"


def script(name: str, *arguments: str | Path) -> Timed:
    command: list[str | Path] = [sys.executable, ROOT / "bench" / "peers" / f"{name}.py", *arguments]
    return process(command, lambda out: np.array(out.split(), dtype=float))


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
        engines = ["c", "pyarrow"] if suffix == "csv" else ["pyarrow"]
        peers = {f"pandas ({engine}) + Ridge": script("fit_table", path, engine) for engine in engines}
    yield Contest(ours, peers, tolerance=1e-6, rounds=3)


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
    yield Contest(ours, {"pandas + NumPy": script("predict", model, path)}, rounds=3)


@contextmanager
def one_answer() -> Iterator[Contest]:
    def errors(out: bytes) -> Array:
        answer = json.loads(out)["answers"]["1.b"]
        return np.array([answer["train_mse"], answer["test_mse"]])

    ours = process([DEV / "crime-gd", "1.b", "--json", "--out", OUT], errors)
    yield Contest(ours, {"pandas + NumPy": script("crime", crime_folder())})


@contextmanager
def alone(binary: str, *arguments: str | Path) -> Iterator[Contest]:
    """A dev build, as `cargo run` and `make` use, on a job that has no peer."""
    yield Contest(process([DEV / binary, *arguments, "--out", OUT], lambda _: np.zeros(1), exits=(0, 1)), rounds=3)


@contextmanager
def check(binary: str, own_seeds: bool) -> Iterator[Contest]:
    """500 submissions. Every fifth has numbers that no variant gives, which is the slowest to find out."""
    folder = SCRATCH / f"class-{binary}"
    folder.mkdir(exist_ok=True)
    for i in range(500):
        path = folder / f"student{i}.json"
        if not path.exists():
            seed = ["--seed", str(i)] * own_seeds
            ids = {"sheet3-airfare-wine": ["1", "2.a", "2.b"]}.get(binary, ["1"])
            run = subprocess.run(
                [str(DEV / binary), *ids, *seed, "--json", "--out", OUT], capture_output=True, check=True
            )
            results = json.loads(run.stdout)
            if i % 5 == 0:
                results["answers"] = json.loads(
                    json.dumps(results["answers"]), parse_float=lambda text: 1.37 * float(text)
                )
            path.write_text(json.dumps(results))
    with alone(binary, "--check", folder) as contest:
        yield contest
