"""Fits a cubic by gradient descent on half the sum of squared errors.

Usage: python3 THIS_FILE [DATA_FILE]. Each line of the data holds x and y.
"""

import json
import math
import re
import sys

LEARNING_RATE = 0.0
EPOCHS = 0


def read_points(path: str) -> list[tuple[float, float]]:
    points = []
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, start=1):
            try:
                x, y = map(float, re.split(r"[,;\s]+", line.strip()))
                points.append((x, y))
            except ValueError:
                is_header = not points and line[:1].isalpha()
                if line.strip() and not is_header:
                    sys.exit(f"{path}: line {number}: expected two numbers, x and y")
    return points


# normalized: from here
def normalize(features: list[list[float]]) -> None:
    """Gives every column but the first mean 0 and standard deviation 1."""
    for j in range(1, len(features[0])):
        mean = math.fsum(row[j] for row in features) / len(features)
        variance = math.fsum((row[j] - mean) ** 2 for row in features) / len(features)
        for row in features:
            row[j] = (row[j] - mean) / math.sqrt(variance) if variance else 0.0


# normalized: to here
def descend(features: list[list[float]], targets: list[float]) -> list[float]:
    """Repeats w <- w - rate * X^T (X w - y), starting from w = 0."""
    weights = [0.0] * len(features[0])
    errors = [-y for y in targets]
    first_loss = sum(e * e for e in errors)
    for epoch in range(1, EPOCHS + 1):
        gradient = [math.fsum(e * x for e, x in zip(errors, column)) for column in zip(*features)]
        stepped = [w - LEARNING_RATE * g for w, g in zip(weights, gradient)]
        errors = [sum(w * x for w, x in zip(stepped, row)) - y for row, y in zip(features, targets)]
        if not sum(e * e for e in errors) <= first_loss:
            print(f"diverged at epoch {epoch}: lower the learning rate", file=sys.stderr)
            break
        weights = stepped
    return weights


def main() -> None:
    points = read_points(sys.argv[1] if len(sys.argv) > 1 else "data_regress.txt")
    features = [[1.0, x, x**2, x**3] for x, _ in points]
    # normalized: from here
    normalize(features)
    # normalized: to here
    print(json.dumps(descend(features, [y for _, y in points])))


if __name__ == "__main__":
    main()
