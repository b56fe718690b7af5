"""Times fitlab and its peers in turns, and checks that their answers agree."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Timed = Callable[[], tuple[float, Array]]
"""Runs once, and returns the milliseconds and the answer."""

ROOT = Path(__file__).resolve().parent.parent
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
SCRATCH = TARGET / "bench"
RELEASE = TARGET / "release"
DEV = TARGET / "debug"
DATASETS = Path(os.environ.get("FITLAB_DATASETS") or ROOT / "datasets")


@dataclass
class Contest:
    ours: Timed
    peers: dict[str, Timed] = field(default_factory=dict)
    tolerance: float = 1e-8
    """The largest difference between answers, relative to the largest entry."""
    rounds: int = 5


@dataclass
class Result:
    workload: str
    ours_ms: float
    peer: str | None
    peer_ms: float | None


def in_process(run: Callable[[], Array], repeats: int = 1) -> Timed:
    """With `repeats`, the median of that many calls in a row: for work too short to time once."""

    def once() -> tuple[float, Array]:
        start = time.perf_counter()
        answer = run()
        return 1000 * (time.perf_counter() - start), answer

    return lambda: median_of(once, repeats)


def median_of(once: Timed, repeats: int) -> tuple[float, Array]:
    runs = [once() for _ in range(repeats)]
    return statistics.median(ms for ms, _ in runs), runs[-1][1]


def process(command: Sequence[str | Path], read: Callable[[bytes], Array], exits: Sequence[int] = (0,)) -> Timed:
    """A whole process, from start to exit. `read` takes the answer from its output, off the clock."""

    def once() -> tuple[float, Array]:
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, check=False)
        ms = 1000 * (time.perf_counter() - start)
        if done.returncode not in exits:
            raise SystemExit(f"{command} failed: {done.stderr.decode()}")
        return ms, read(done.stdout)

    return once


@contextmanager
def worker(kind: str, x: Array, y: Array, repeats: int = 1) -> Iterator[Timed]:
    """The library, in a process that holds the same arrays and times itself."""
    by_columns = not x.flags.c_contiguous
    (x.T if by_columns else x).tofile(SCRATCH / "x.f64")
    y.tofile(SCRATCH / "y.f64")
    command = [str(RELEASE / "xtask"), "worker", kind, str(SCRATCH / "x.f64"), str(SCRATCH / "y.f64")]
    command += ["--column-major"] * by_columns
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:

        def once() -> tuple[float, Array]:
            assert child.stdin and child.stdout
            print(file=child.stdin, flush=True)
            reply = json.loads(child.stdout.readline())
            return reply["ms"], np.array(reply["answer"])

        yield lambda: median_of(once, repeats)


def hold(workload: str, contest: Contest) -> Result:
    """The median of each side's rounds, after one round of warming up that also compares the answers."""
    _, expected = contest.ours()
    warm = {}
    for name, peer in contest.peers.items():
        ms, answer = peer()
        difference = np.max(np.abs(answer.astype(float) - expected)) / np.max(np.abs(expected))
        if difference <= contest.tolerance:
            warm[name] = ms
        else:
            print(f"{workload}: {name} is left out, as it differs from fitlab by {difference:.1e}", file=sys.stderr)
    if contest.peers and not warm:
        raise SystemExit(f"{workload}: no peer agrees with fitlab")
    # A peer five times slower than another cannot turn out the fastest.
    rivals = {name: contest.peers[name] for name, ms in warm.items() if ms < 5 * min(warm.values())}
    times: dict[str, list[float]] = {}
    for _ in range(contest.rounds):
        for name, run in {"fitlab": contest.ours, **rivals}.items():
            time.sleep(0.2)  # Lets the threads of the last turn stop spinning.
            times.setdefault(name, []).append(run()[0])
    medians = {name: statistics.median(values) for name, values in times.items()}
    fastest = min(rivals, key=lambda name: medians[name], default=None)
    return Result(workload, medians["fitlab"], fastest, medians[fastest] if fastest else None)
