"""A class of mixed hand-ins, against running one NumPy solution for each student."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from harness import DATASETS, RELEASE, ROOT, SCRATCH, Array, Contest, process

STUDENTS = 200
SPLITS = "permutation_split|sample_split|mask_split"
MEASURES = "mae_for_mse|half_mse|sse_for_mse|rmse_for_mse"

# The free choices and the mistakes of each sheet. Those between bars exclude each other.
HABITS = {
    "crime-gd": (
        "counts_from_zero bias_last",
        f"ones_start never_stops {MEASURES} train_error_as_test mean_gradient|double_gradient target_in_features",
    ),
    "sheet3-airfare-wine": (
        f"{SPLITS}|unshuffled_split integer_codes|dropped_level sample_std ones_start never_stops",
        "first_row_as_header test_scaled_by_own|scaled_before_split train_error_as_test half_loss mse_for_rmse",
    ),
    "cs524-hypothesis-poly-ridge": (
        f"{SPLITS} unshuffled_folds integer_codes|full_one_hot sample_std scaled_before_split",
        f"{MEASURES} lambda_times_n|lambda_doubled|lambda_halved penalized_bias",
    ),
    "housing-sgd": ("ones_start bias_last", f"{SPLITS} mae_for_mse train_error_as_test no_bias"),
    "deepeigen-normalization": ("ones_start unhalved_loss sample_std bias_last", "first_row_as_header no_bias"),
}


@dataclass
class Student:
    settings: dict[str, Any]
    habits: list[str]
    kind: str
    """`valid`, `mistake`, or `invented` for numbers that nothing gives."""
    form: str
    digits: int


def settings(sheet: str, rng: random.Random) -> dict[str, Any]:
    seed = rng.randrange(10_000)
    steps = sorted(rng.sample([1e-6, 2e-6, 5e-6, 1e-5, 2e-5, 3e-5], 3))
    training = {"eta": rng.choice([0.001, 0.002, 0.005, 0.01]), "epochs": rng.choice([50, 100, 200])}
    rates = {"raw_rate": rng.choice([1e-8, 2e-8, 3e-8]), "normalized_rate": rng.choice([5e-4, 1e-3, 2e-3])}
    lambdas = rng.choice([[0.01, 0.1, 1, 10, 100, 1000], [0.5, 5, 50, 500], np.logspace(-2, 3, 11).tolist()])
    by_sheet: dict[str, dict[str, Any]] = {
        "sheet3": {"seed": seed, "alphas": steps, "imax": rng.choice([100, 200, 500, 1000])},
        "cs524": {"seed": seed, "lambdas": lambdas, "folds": rng.choice([5, 10])},
        "housing": {"seed": seed, "validation_fraction": rng.choice([0.2, 0.25, 0.3]), "no_shuffle": seed % 2 == 0},
        "deepeigen": rates | {"epochs": rng.choice([500, 800, 1000])},
    }
    return by_sheet.get(sheet.split("-")[0], {}) | (training if sheet == "housing-sgd" else {})


def draw(sheet: str, rng: random.Random) -> Student:
    def some(groups: str, count: int) -> list[str]:
        return [rng.choice(group.split("|")) for group in rng.sample(groups.split(), min(count, len(groups.split())))]

    kind = rng.choices(["valid", "mistake", "invented"], [5, 4, 1])[0]
    habits = some(HABITS[sheet][0], rng.randrange(4)) + some(
        HABITS[sheet][1], (kind == "mistake") * rng.choice([1, 1, 2])
    )
    form = rng.choices(["json", "ipynb", "txt"], [6, 3, 1])[0]
    return Student(settings(sheet, rng), habits, kind, form, rng.randrange(5, 9))


def solve(sheet: str, student: Student) -> str:
    arguments = [str(DATASETS), sheet, json.dumps(student.settings), ",".join(student.habits)]
    command = [sys.executable, str(ROOT / "bench" / "peers" / "student.py"), *arguments]
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return subprocess.run(command, capture_output=True, text=True, check=True, env=one_thread).stdout


def printed(answers: Any, label: str = "") -> str:  # noqa: ANN401
    """A line for each value."""
    if isinstance(answers, dict):
        return "".join(printed(value, key) for key, value in answers.items())
    if isinstance(answers, list) and isinstance(answers[0], dict):
        return "".join(map(printed, answers))
    return f"{label}: {answers}\n"


def hand_in(student: Student, output: str, path: Path) -> None:
    rng = random.Random(path.name)

    def copied(text: str) -> float:
        return float(
            f"{float(text) * (rng.uniform(1.01, 1.1) if student.kind == 'invented' else 1):.{student.digits}g}"
        )

    answers = json.loads(output, parse_float=copied)
    source = "".join(f"{name} = {value}\n" for name, value in student.settings.items())
    cell = {"cell_type": "code", "source": source, "outputs": [{"output_type": "stream", "text": printed(answers)}]}
    forms = {"json": {"settings": student.settings, "answers": answers}, "ipynb": {"cells": [cell], "nbformat": 4}}
    text = source + printed(answers) if student.form == "txt" else json.dumps(forms[student.form])
    path.with_suffix(f".{student.form}").write_text(text)


def full_marks(out: bytes) -> Array:
    """For each student, whether all that they answered is correct."""
    verdicts = [student["verdicts"].items() for student in json.loads(out)["submissions"]]
    left_out = {"1.2 Rectangles", "1.3 Circles", "2.2 Polynomials of several degrees"}
    answered = [[it for id, it in own if it["max_score"] and f"{id} {it['title']}" not in left_out] for own in verdicts]
    return np.array([bool(own) and all(it["status"] == "correct" for it in own) for own in answered], dtype=float)


@contextmanager
def check(sheet: str) -> Iterator[Contest]:
    rng, folder = random.Random(os.environ.get("CLASS_SEED", "0") + sheet), SCRATCH / f"class-{sheet}"
    students = [draw(sheet, rng) for _ in range(STUDENTS)]
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    @cache
    def rerun() -> tuple[float, Array]:
        """Timed once, since it takes minutes, with a student on each core. It also writes the hand-ins."""
        start = time.perf_counter()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outputs = list(pool.map(lambda student: solve(sheet, student), students))
        ms = 1000 * (time.perf_counter() - start)
        for i, (student, output) in enumerate(zip(students, outputs, strict=True)):
            hand_in(student, output, folder / f"s{i:03}")
        folder.with_suffix(".json").write_text(json.dumps([vars(student) for student in students]))
        return ms, np.array([student.kind == "valid" for student in students], dtype=float)

    rerun()
    command: list[str | Path] = [RELEASE / sheet, "--check", folder, "--json", "--out", SCRATCH / f"grades-{sheet}"]
    yield Contest(process(command, full_marks, exits=(0, 1)), {"NumPy, for each student": rerun}, rounds=3)
