"""Times sum, gemv and run_tasks on the host, on small, large and odd inputs, beside their peers.

Every contender gets the threads that OPENBLAS_NUM_THREADS names. Times are the best of many turns,
in microseconds. The last column is Skerry's time from Python over the fastest peer's. The exact
peer xsum is timed if it is installed.
"""

import argparse
import ctypes
import importlib.util
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import skerry
from compute import ORDERS, RANDOM, CArrays, c_api, floats, products
from report import print_heading, print_row

THREADS = int(os.environ.get("OPENBLAS_NUM_THREADS") or len(os.sched_getaffinity(0)))
OPTIONS: Any = {"threads": THREADS} if "OPENBLAS_NUM_THREADS" in os.environ else {}
LIBRARY, CONTEXT = c_api()
C_OPTIONS = (ctypes.c_uint64 * 18)(0, THREADS)  # skerry_schedule_options

Call = Callable[[], object]


def best_times(calls: list[Call | None], pause: float = 0) -> list[float | None]:
    """They take turns, so that a busy machine slows them alike."""
    best = [math.inf] * len(calls)
    for _ in range(3):
        for index, call in enumerate(calls):
            time.sleep(pause)
            deadline = time.perf_counter() + 0.03
            while call and (began := time.perf_counter()) < deadline:
                call()
                best[index] = min(best[index], time.perf_counter() - began)
    return [seconds * 1e6 if seconds < math.inf else None for seconds in best]


def print_race(name: str, peers: list[Call | None], ours: list[Call], pause: float = 0) -> None:
    times = best_times([*peers, *ours], pause)
    print_row([name, *times, (times[-1] or 0) / min(filter(None, times[: len(peers)]))])


def sum_inputs() -> Iterator[tuple[str, list[Any]]]:
    for dtype in ("float32", "float64"):
        for count in (10, 1000, 100_000, 2**24):
            yield f"{count} {dtype}", [floats(np, count, dtype)]
        for spread in (30, 120) if dtype == "float32" else (30, 120, 1000):
            for count in (1000, 100_000, 2**24):
                yield f"{count} {dtype} within 2^±{spread}", [floats(np, count, dtype, spread)]
        values = floats(np, 2**24, dtype)
        square = values.reshape(4096, -1)
        yield f"Every other {dtype}", [values[::2]]
        yield f"Every 16th {dtype}", [values[::16]]
        yield f"Reversed {dtype}", [values[::-1]]
        yield f"Fortran {dtype}", [square.T]
        yield f"Cropped {dtype}", [square[5:-5, 5:-5]]
        yield f"3 of 4 columns, {dtype}", [values.reshape(-1, 4)[:, :3]]
        yield f"Corners of cubes, {dtype}", [values.reshape(-1, 4, 4, 4)[:, :3, :3, :3]]
    yield "100,000 arrays of 10", list(floats(np, 10**6, "float64").reshape(-1, 10))


def with_xsum(array: Any) -> float:
    xsum: Any = importlib.import_module("xsum")
    total = xsum.xsum_large_accumulator() if array.size > 1000 else xsum.xsum_small_accumulator()
    xsum.xsum_add(total, np.ravel(array, "K").astype("float64", copy=False))
    return float(xsum.xsum_round(total))


def over_all(add: Callable[[Any], float], arrays: list[Any]) -> Call:
    """For many arrays, joining them first is quicker than a call for each."""
    return partial(add, *arrays) if len(arrays) == 1 else lambda: add(np.concatenate(arrays))


def sums(chosen: str) -> None:
    columns = ["Data", "NumPy, inexact", "xsum", "fsum", "C", "Python", "Ratio"]
    print_heading("Sums", columns)
    for name, arrays in sum_inputs():
        if chosen not in name:
            continue
        exact = over_all(with_xsum, arrays) if importlib.util.find_spec("xsum") else None
        fsum = over_all(math.fsum, arrays) if arrays[0].size <= 100_000 else None
        ours = partial(skerry.sum, arrays if len(arrays) > 1 else arrays[0], **OPTIONS)
        views, total = CArrays(arrays), ctypes.c_double()
        arguments = CONTEXT, views.address, views.count, ctypes.byref(total), C_OPTIONS
        in_c = partial(LIBRARY.skerry_sum, *arguments)
        assert in_c() == 0
        assert all(call() == total.value for call in (ours, exact, fsum) if call)
        print_race(name, [over_all(np.ndarray.sum, arrays), exact, fsum], [in_c, ours])


def product_inputs() -> Iterator[tuple[str, list[Any], list[Any]]]:
    shapes = [(4, 4), (64, 64), (300, 300), (3000, 3000), (10**6, 1), (10**6, 3), (10**5, 12)]
    shapes += [(10**5, 50), (1, 10**6), (3, 10**6), (12, 10**5), (50, 10**5)]
    for dtype in ("float32", "float64"):
        for rows, columns in shapes:
            matrix, vector = RANDOM.random((rows, columns), dtype), RANDOM.random(columns, dtype)
            yield f"{rows} x {columns} {dtype}", [matrix], [vector]
            yield f"{rows} x {columns} {dtype}, Fortran", [np.asfortranarray(matrix)], [vector]
        matrix, vector = RANDOM.random((2000, 2000), dtype), RANDOM.random(2000, dtype)
        yield f"Every other column, {dtype}", [matrix[:, ::2]], [vector[::2]]
        yield f"Every other row, {dtype}", [matrix[::2]], [vector]
        yield f"Reversed, {dtype}", [matrix[::-1, ::-1]], [vector[::-1]]
    yield "40 mixed", *products(ORDERS, "float64")
    yield "40 of 16 x 16", *products([16] * 40, "float64")
    yield "100,000 of 4 x 4", *products([4] * 100_000, "float64")


def with_numpy(function: Any, matrices: list[Any], vectors: list[Any]) -> Call:
    if len(matrices) == 1:
        return partial(function, *matrices, *vectors)
    return lambda: list(map(function, matrices, vectors))


def gemv(chosen: str) -> None:
    print_heading("Products", ["Data", "matmul", "dot", "C", "Python", "Ratio"])
    for name, matrices, vectors in product_inputs():
        if chosen not in name:
            continue
        results = skerry.gemv(matrices, vectors)
        expected = list(map(np.matmul, matrices, vectors))
        assert np.allclose(np.concatenate(results), np.concatenate(expected), rtol=1e-3)
        views = [CArrays(arrays) for arrays in (matrices, vectors, results)]
        arguments = CONTEXT, *(view.address for view in views), views[0].count, C_OPTIONS
        given = (matrices, vectors) if len(matrices) > 1 else (*matrices, *vectors)
        ours: list[Call] = [
            partial(LIBRARY.skerry_gemv, *arguments),
            partial(skerry.gemv, *given, **OPTIONS),
        ]
        peers: Any = [with_numpy(each, matrices, vectors) for each in (np.matmul, np.ndarray.dot)]
        print_race(name, peers, ours, 0.12 * (THREADS > 1))  # OpenBLAS's threads spin for a while


def tasks(chosen: str) -> None:
    print_heading("Square roots as tasks", ["Tasks", "ThreadPoolExecutor", "Python", "Ratio"])
    for count, length in [(1, 10), (100, 10), (20_000, 10), (1000, 10_000), (16, 10**6)]:
        inputs, outputs = list(RANDOM.random((count, length))), list(np.empty((count, length)))
        listed = [
            skerry.Task(np.sqrt, None, [a], [b]) for a, b in zip(inputs, outputs, strict=True)
        ]
        with ThreadPoolExecutor(THREADS) as pool:
            peer = partial(lambda *arrays: list(pool.map(np.sqrt, *arrays)), inputs, outputs)
            if chosen in (name := f"{count} of {length}"):
                print_race(name, [peer], [partial(skerry.run_tasks, listed, **OPTIONS)])


def command(chosen: str) -> None:
    program = Path(skerry.__file__).parents[2] / "skerry"
    script = "import sys, numpy; print(numpy.load(sys.argv[1], 'r').sum())"
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    print_heading("skerry sum", ["File", "NumPy script", "Skerry", "Ratio"])
    large = floats(np, 2**25, "float64")
    files = {"10": large[:10], "2^25": large, "2^25, Fortran": large.reshape(4096, -1).T}
    files["2^25, big-endian"] = large.astype(">f8")
    for name, values in files.items():
        if chosen not in name:
            continue
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, values)
            ours = partial(run, [program, "sum", file.name, f"--threads={THREADS}"])
            print_race(name, [partial(run, [sys.executable, "-c", script, file.name])], [ours])


def main() -> None:
    tables = {table.__name__: table for table in (sums, gemv, tasks, command)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=tables, help="default: all")
    parser.add_argument(
        "words", nargs="?", default="", help="only the cases with these in the name"
    )
    arguments = parser.parse_args()
    for name in [arguments.table] if arguments.table else tables:
        tables[name](arguments.words)


if __name__ == "__main__":
    main()
