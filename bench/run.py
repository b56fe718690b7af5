"""The benchmark. Usage: run.py [more | accuracy | WORKLOAD ...]; see docs/performance.md."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict
from functools import partial

from threadpoolctl import threadpool_info

import accuracy
import classes
import library
import processes
from harness import SCRATCH, TARGET, Contest, hold

Workloads = dict[str, Callable[[], AbstractContextManager[Contest]]]

SHEETS = ["sheet3-airfare-wine", "cs524-hypothesis-poly-ridge", "housing-sgd", "deepeigen-normalization", "crime-gd"]
MAIN: Workloads = {
    "descent": library.descent,
    "ols-tall": partial(library.least_squares, 1_000_000, 50),
    "ols-wide": partial(library.least_squares, 50_000, 500),
    "ridge-cv": library.ridge_cv,
    "sgd-narrow": partial(library.sgd, 1_000_000, 13),
    "sgd-wide": partial(library.sgd, 100_000, 500),
    "csv-to-model": partial(processes.file_to_model, 3_000_000, 20, 10, "csv"),
    "parquet": partial(processes.file_to_model, 3_000_000, 20, 10, "parquet"),
    "clustered": processes.clustered,
    "lasso-cv": processes.lasso_cv,
    **{f"class-{sheet.split('-')[0]}": partial(classes.check, sheet) for sheet in SHEETS},
    "one-answer": processes.one_answer,
}

SMALL_SHAPES = [(200, 5), (100, 60), (1000, 10), (10_000, 1), (10_000, 7)]
LARGE_SHAPES = [(1_000_000, 1), (1_000_000, 7), (10_000_000, 7), (100_000, 129), (10_000, 2000), (300, 3000)]
SHAPES = SMALL_SHAPES + LARGE_SHAPES
MORE: Workloads = {
    **{f"ols-{rows}x{columns}": partial(library.least_squares, rows, columns) for rows, columns in SHAPES},
    "ols-column-major": partial(library.least_squares, 1_000_000, 50, by_columns=True),
    "ols-condition-1e6": partial(library.least_squares, 200_000, 100, noise=1e-2),
    # So loose a tolerance admits the peers whose normal equations lose 10 digits.
    "ols-condition-1e10": partial(library.least_squares, 200_000, 100, noise=1e-4, tolerance=1e-4),
    "ols-condition-1e10-wide": partial(library.least_squares, 10_000, 2000, noise=1e-4),
    "ols-condition-1e10-wide-loose": partial(library.least_squares, 10_000, 2000, noise=1e-4, tolerance=1e-4),
    "csv-200-rows": partial(processes.file_to_model, 200, 5, 3, "csv"),
    "csv-1000-levels": partial(processes.file_to_model, 1_000_000, 5, 1000, "csv"),
    "csv-3900-levels": partial(processes.file_to_model, 1_000_000, 5, 3900, "csv"),
    "csv-1000-columns": partial(processes.file_to_model, 20_000, 1000, 3, "csv"),
    "libsvm": partial(processes.file_to_model, 500_000, 20, 0, "svm"),
    "sparse": partial(processes.sparse_to_model, 30_000, 3000, 10),
    "sparse-long": partial(processes.sparse_to_model, 1_000_000, 3000, 10),
    "sparse-wide": partial(processes.sparse_to_model, 2000, 5000, 30),
    "sparse-collinear": partial(processes.sparse_to_model, 8000, 5000, 25, like_text=True),
    "sparse-cv": processes.sparse_cv,
    "degree-3": processes.polynomial,
    "hc3": processes.hc3,
    "clustered-10m": partial(processes.clustered, 10_000_000),
    "predict": processes.predict,
    **{f"hypotheses-{n}": partial(processes.alone, SHEETS[1], "1", f"--point-count={n}") for n in (100_000, 1_000_000)},
    **{name: partial(processes.alone, name) for name in SHEETS},
}


def main(names: list[str]) -> None:
    if names == ["accuracy"]:
        return accuracy.report()
    known = MAIN | MORE
    if names != ["more"] and not set(names) <= set(known):
        raise SystemExit(f"the workloads are: {', '.join(known)}")
    SCRATCH.mkdir(parents=True, exist_ok=True)
    kernels = {f"{pool['internal_api']} {pool['architecture']}" for pool in threadpool_info() if "architecture" in pool}
    print(f"The peers' BLAS kernel: {', '.join(sorted(kernels))}\n")
    print("| Workload | fitlab (ms) | Fastest peer | Peer (ms) | Ratio |\n|:--|--:|:--|--:|--:|")
    results = []
    for name in MORE if names == ["more"] else names or MAIN:
        with known[name]() as contest:
            result = hold(name, contest)
        peer = (
            f"{result.peer} | {result.peer_ms:.5g} | {result.peer_ms / result.ours_ms:.1f}×"
            if result.peer_ms
            else " | | "
        )
        print(f"| `{name}` | {result.ours_ms:.4g} | {peer} |", flush=True)
        results.append(asdict(result))
    if not names:
        (TARGET / "bench.json").write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    # These would keep the peers' BLAS off its best kernel, and it has read them by now.
    if [os.environ.pop(name) for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE") if name in os.environ]:
        os.execv(sys.executable, sys.orig_argv)
    main(sys.argv[1:])
