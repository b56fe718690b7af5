"""Correct digits in the worst coefficient of NIST's certified problems, for fitlab and its peers."""

import json
import re
import subprocess

import numpy as np
from sklearn.linear_model import LinearRegression

from harness import DATASETS, RELEASE, Array


def digits(found: Array, certified: Array) -> str:
    worst = max(np.max(np.abs(found - certified) / np.abs(certified)), 1e-15)
    return f"{max(0.0, -np.log10(worst)):.1f}"


def report() -> None:
    print("\n| Problem | fitlab | scikit-learn | NumPy lstsq |\n|:--|--:|--:|--:|")
    for path in sorted((DATASETS / "nist").glob("*.dat")):
        text = path.read_text()
        terms = re.findall(r"^\s+B(\d+)\s+(\S+)", text, re.MULTILINE)
        certified, has_intercept = np.array([float(value) for _, value in terms]), terms[0][0] == "0"
        table = np.loadtxt(path, skiprows=60)
        degree = (len(terms) - has_intercept) // (table.shape[1] - 1)
        flags = ["--skip", "60", "--target", "column_1", "--degree", str(degree)] + ["--no-intercept"] * (
            not has_intercept
        )
        fit = json.loads(subprocess.check_output([str(RELEASE / "fitlab"), "fit", str(path), "--json", *flags]))
        y, x = table[:, 0], np.column_stack([table[:, 1:] ** k for k in range(1, degree + 1)])
        model = LinearRegression(fit_intercept=has_intercept).fit(x, y)
        answers = [
            np.array([term["estimate"] for term in fit["coefficients"]]),
            np.append([model.intercept_] * has_intercept, model.coef_),
            np.linalg.lstsq(np.column_stack([np.ones(len(y))] * has_intercept + [x]), y)[0],
        ]
        print(f"| {path.stem} | {' | '.join(digits(answer, certified) for answer in answers)} |")
