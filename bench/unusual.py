"""Checks Skerry on inputs that nobody has tuned to, and times each beside its fastest peer."""

import argparse
import fnmatch
import multiprocessing
import os
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import cases
import cv2
import numpy as np
import peers
import skerry
import unusual_cases
from peers import Peers, Problem
from report import print_heading, print_row
from unusual_cases import UNUSUAL, Case

Call = Callable[[], object]
Check = Callable[[np.ndarray, Any], bool]

MIN_SIZE = 5
SAMPLED_IMAGES = 2000  # peers take a batch image by image, so part of it gives their pace
VARIED = [
    *("1x1e7-blobs", "3e6x3-noise", "1e6x3x3-blobs", "width-33-noise", "fortran-2d", "fortran-3d"),
    *("values-int64", "threshold-float32", "checkerboard-4", "spiral", "percolation-8"),
    *("percolation-6", "all-different-2d", "tiny-array"),
]
"""The cases for the calls other than plain labelling, unless cases are picked by name."""


@dataclass
class Contest:
    """Skerry's call on a whole case, and the peers' on each of its images."""

    case: Case
    ours: Callable[..., Any]
    theirs: Peers
    is_right: Check


def images_of(case: Case) -> Any:
    return case.image if isinstance(case.dense, list) or "ndim" in case.options else [case.image]


def equals(expected: Callable[[np.ndarray], Any]) -> Check:
    return lambda image, result: np.array_equal(result, expected(image))


def labels_of(**options: Any) -> Callable[..., Any]:
    return lambda image, **others: skerry.label(image, **(others | options)).labels


def first_of(candidates: Peers) -> Callable[[np.ndarray], Any]:
    """The candidates that number as Skerry does come first."""
    return next(iter(candidates.values()))


def first_appearances(labels: np.ndarray) -> np.ndarray:
    values, firsts, inverse = np.unique(np.append(0, labels), True, True)
    numbers = np.empty(len(values), np.int64)
    numbers[firsts.argsort()] = np.arange(len(values))
    return numbers[inverse[1:]].reshape(labels.shape)


def label(case: Case, problem: Problem) -> Contest:
    return Contest(case, labels_of(), problem.label(), equals(problem.reference))


def measure(case: Case, problem: Problem) -> Contest:
    def areas(image: Any, **options: Any) -> Any:
        table = skerry.measure(image, **options)
        return Areas(table) if "image" in table else table["area"]

    def expected(image: np.ndarray) -> np.ndarray:
        return np.bincount(problem.reference(image).ravel())[1:]

    return Contest(case, areas, problem.measure(), equals(expected))


@dataclass
class Areas:
    """Those of a batch's table, indexed by image."""

    table: dict[str, np.ndarray]

    def __getitem__(self, image: int) -> np.ndarray:
        return self.table["area"][slice(*self.table["image"].searchsorted([image, image + 1]))]


def min_size(case: Case, problem: Problem) -> Contest:
    theirs = problem.min_size(MIN_SIZE)
    return Contest(case, labels_of(min_size=MIN_SIZE), theirs, equals(first_of(theirs)))


def clean(case: Case, problem: Problem) -> Contest:
    theirs = problem.clean(MIN_SIZE)
    return Contest(case, partial(skerry.clean, min_size=MIN_SIZE), theirs, equals(first_of(theirs)))


def holes(case: Case, problem: Problem) -> Contest:
    theirs = problem.holes() if problem.binary else {}
    is_right = equals(problem.holes()["SciPy"])
    return Contest(case, partial(skerry.clean, fill_holes=True), theirs, is_right)


def largest(case: Case, problem: Problem) -> Contest:
    theirs = problem.largest()
    return Contest(case, labels_of(largest=1), theirs, equals(first_of(theirs)))


def wrap(case: Case, problem: Problem) -> Contest:
    """cc3d has periodic volumes only with 6 neighbours."""
    if problem.axes == 3:
        case = replace(case, options=case.options | {"connectivity": 6})
        problem = Problem(images_of(case)[0], case.options)
    theirs = problem.wrap()

    def is_right(image: np.ndarray, result: np.ndarray) -> bool:
        """Moving a periodic image moves its components."""
        axes = tuple(range(image.ndim))
        options: Any = case.options | {"ndim": None, "wrap": axes}
        moved = skerry.label(np.roll(image, 1, axes), **options).labels
        merged = np.zeros(image.size + 1, np.int64)
        merged[labels := problem.reference(image)] = result
        return np.array_equal(merged[labels], result) and np.array_equal(
            skerry.compress(np.roll(moved, -1, axes)).labels, result
        )

    return Contest(case, labels_of(wrap=range(problem.axes)), theirs, is_right)


def compress(case: Case, problem: Problem) -> Contest:
    """The input is the case's labels, scattered over a large range and in the case's layout."""
    dense = skerry.label(case.dense, **case.options).labels
    scattered = [x * 101 for x in dense] if isinstance(dense, list) else dense * np.int32(101)
    case = replace(case, dense=scattered, options={"ndim": 2} if "ndim" in case.options else {})
    return Contest(
        case,
        lambda labels, **options: skerry.compress(labels, **options).labels,
        peers.compress(),
        equals(first_appearances),
    )


OPERATIONS = [label, measure, min_size, largest, clean, holes, wrap, compress]


def seconds(call: Call, clock: Callable[[], float] = time.thread_time) -> float:
    start = clock()
    call()
    return clock() - start


def best_seconds(calls: list[Call], clock: Callable[[], float] = time.thread_time) -> list[float]:
    """The calls take turns, from 2 to 20 times, as 0.2 seconds allow."""
    rounds: list[list[float]] = []
    while len(rounds) < 2 or (len(rounds) < 20 and sum(map(sum, rounds)) < 0.2):
        rounds.append([seconds(call, clock) for call in calls])
    return [min(times) for times in zip(*rounds, strict=True)]


def run_contest(name: str, contest: Contest) -> float:
    """Prints a row, and returns how many times as fast as the fastest peer Skerry is."""
    case, images = contest.case, images_of(contest.case)
    ours = partial(contest.ours, case.image, **case.options, threads=1)
    results = ours() if len(images) > 1 else [ours()]
    for i in range(0, len(images), len(images) // 100 or 1):
        assert contest.is_right(images[i], results[i]), f"wrong result for {name}"
    del results

    sample = images[:SAMPLED_IMAGES]
    theirs = {
        peer: partial(lambda call: [call(image) for image in sample], call)
        for peer, call in contest.theirs.items()
    }
    fastest = min(theirs, key=lambda peer: seconds(theirs[peer]) if len(theirs) > 1 else 0)
    our_time, their_time = best_seconds([ours, theirs[fastest]])
    their_time *= len(images) / len(sample)
    print_row([name, their_time / our_time, our_time * 1e3, their_time * 1e3, fastest])
    return their_time / our_time


def compare_with_peers(picked: Callable[[str], bool], everything: bool) -> None:
    cv2.setNumThreads(1)
    ratios: dict[str, float] = {}
    for name, make in UNUSUAL.items():
        wanted = {
            title: operation
            for operation in OPERATIONS
            if picked(title := f"{operation.__name__}/{name}")
            and (everything or operation is label or name in VARIED)
        }
        if not wanted:
            continue
        if not ratios:
            print_heading("One thread, in ms", ["Case", "Ratio", "Skerry", "Peer", "Fastest peer"])
        case = make()
        problem = Problem(images_of(case)[0], case.options)
        for title, operation in wanted.items():
            if (contest := operation(case, problem)).theirs:
                ratios[title] = run_contest(title, contest)
    if ratios:
        worst = sorted(ratios, key=ratios.__getitem__)[:5]
        print("\nWorst ratios:", ", ".join(f"{name} {ratios[name]:.2f}" for name in worst))


def threaded_calls() -> Iterator[tuple[str, Callable[..., Any], Call | None]]:
    """Each with OpenCV's call, which is the only peer that uses threads."""
    blobs = np.tile(unusual_cases.blobs((2048, 2048)), (2, 2))
    masks = {
        "blobs-4k": blobs,
        "fortran-4k": blobs.T,
        "blobs-512": blobs[:512, :512].copy(),
        **{name: UNUSUAL[name]().image for name in ("percolation-8", "spiral")},
        **{name: UNUSUAL[f"{name}-noise"]().image for name in ("1x1e7", "3x3e6", "3e6x3")},
    }
    for name, image in masks.items():
        yield (
            name,
            partial(labels_of(), image, binary=True),
            partial(cv2.connectedComponents, image),
        )
    for name in ("fortran-3d", "percolation-6", "tiny-array", "huge-among-small"):
        case = UNUSUAL[name]()
        yield name, partial(labels_of(), case.image, **case.options), None
    yield (
        "measure",
        lambda threads: skerry.measure(blobs, binary=True, threads=threads)["centroid-0"],
        partial(cv2.connectedComponentsWithStats, blobs),
    )
    yield "clean", partial(skerry.clean, blobs, binary=True, min_size=50, fill_holes=True), None
    scattered = skerry.label(blobs).labels * 101
    yield "compress", lambda threads: skerry.compress(scattered, threads=threads).labels, None


def sweep_threads() -> None:
    cores = min(len(os.sched_getaffinity(0)), 16)
    counts = sorted({n for n in (1, 2, 4, 8, 16) if n < cores} | {cores})
    print_heading("Threads: Skerry's ms (and OpenCV's)", ["Case", *map(str, counts)])
    for name, ours, theirs in threaded_calls():
        expected, cells = ours(threads=1), []
        for threads in counts:
            result = ours(threads=threads)
            pairs = zip(result, expected, strict=True) if isinstance(result, list) else None
            assert all(np.array_equal(*pair) for pair in pairs or [(result, expected)]), name
            del result, pairs
            cv2.setNumThreads(threads)
            # In turns, each pool's idle threads would be spinning while the other's work.
            calls: list[Call] = [partial(ours, threads=threads), *([theirs] if theirs else [])]
            ms = [1e3 * min(seconds(call, time.perf_counter) for _ in range(5)) for call in calls]
            cells.append(f"{ms[0]:.2f}" + (f" ({ms[1]:.2f})" if theirs else ""))
        print_row([name, *cells])


def shuffled(times: int) -> np.ndarray:
    return unusual_cases.all_different((1500 * times, 1000))


def percolating(times: int) -> np.ndarray:
    return cases.noise((2200 * times, 4000), unusual_cases.PERCOLATION[8])


# Even the smaller inputs outgrow the caches, and the blocks that malloc reuses.
GROWING: dict[str, tuple[Callable[[int], Any], Callable[..., Any]]] = {
    "percolation": (percolating, skerry.label),
    "fortran": (lambda times: percolating(times).T, skerry.label),
    "spiral": (lambda times: unusual_cases.spiral(int(3000 * times**0.5)), skerry.label),
    "narrow": (lambda times: percolating(times).reshape(-1, 4), skerry.label),
    "one-row": (lambda times: percolating(times).reshape(1, -1), skerry.label),
    "volume": (lambda times: cases.noise((140 * times, 250, 250), 0.1), skerry.label),
    "tiny-list": (lambda times: list(cases.noise((20_000 * times, 8, 8), 0.5)), skerry.label),
    "measure": (percolating, skerry.measure),
    "wrap": (percolating, partial(skerry.label, wrap=(0, 1))),
    "largest": (percolating, partial(skerry.label, largest=1000)),
    "clean": (percolating, partial(skerry.clean, min_size=MIN_SIZE, fill_holes=True)),
    "compress": (shuffled, skerry.compress),
}


def resident_bytes(field: str) -> int:
    found = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert found
    return 1024 * int(found[1])


def cost_of(name: str, times: int) -> tuple[float, int]:
    """Seconds, and the peak of added memory. It needs a process that holds no scratch yet."""
    make, function = GROWING[name]
    call = partial(function, make(times), threads=1)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident_bytes("VmRSS")
    first = seconds(call)
    added = resident_bytes("VmHWM") - before
    return min(first, seconds(call), seconds(call)), added


def check_scaling() -> None:
    columns = ["Case", "Time grows", "Memory grows", "Larger, ms", "Larger, MB"]
    print_heading("Ten times the input, on one thread", columns)
    with multiprocessing.get_context("forkserver").Pool(1, maxtasksperchild=1) as pool:
        for name in GROWING:
            small, large = (pool.apply(cost_of, (name, times)) for times in (1, 10))
            growth = large[0] / small[0], large[1] / max(small[1], 1)
            print_row([name, *growth, large[0] * 1e3, large[1] / 1e6])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="threads, scaling, or patterns such as 'measure/*' or '*/spiral'"
    )
    names = parser.parse_args().names

    def picked(name: str) -> bool:
        return not names or any(fnmatch.fnmatch(name, pattern) for pattern in names)

    compare_with_peers(picked, everything=bool(names))
    if picked("threads"):
        sweep_threads()
    if picked("scaling"):
        check_scaling()


if __name__ == "__main__":
    main()
