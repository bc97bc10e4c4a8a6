"""The cases that run whole programs: the command, a program written for NPP, and Dask."""

import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import cv2
import inputs
import numpy as np
from builds import Build
from inputs import read
from method import MEDIAN, ONCE, REPORTED, Call, Case, Contest, Lazy, Suite, Timed, cupy, host_clock
from peers import cc3d

dask_array, dask_callbacks = Lazy("dask.array"), Lazy("dask.callbacks")
distributed, ndmeasure = Lazy("distributed"), Lazy("dask_image.ndmeasure")

IN, OUT, TABLE = Path("in"), Path("out"), Path("out/table.csv")  # within each case's working folder


def run(*command: object, **variables: str) -> str:
    environment = os.environ | variables if variables else None
    return subprocess.check_output(list(map(str, command)), text=True, env=environment)


def with_peak(*command: object) -> str:
    """Runs through GNU time, because a child of this process would inherit its peak memory."""
    run("time", "--format=%M", "--output=peak", *command)
    return f"peak {int(Path('peak').read_text()) / 1024:.0f} MiB"


def empty_outputs() -> None:
    """The command keeps others' files, and some file systems wait for the disk to replace one."""
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()


# ---- Files ----

# What someone would write to measure a folder of masks.
OPENCV_SCRIPT = """
import csv, pathlib, sys, cv2
with open(sys.argv[2], "w", newline="") as file:
    table = csv.writer(file)
    table.writerow(["file", "label", "left", "top", "width", "height", "area", "x", "y"])
    for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
        mask = (cv2.imread(str(path), cv2.IMREAD_UNCHANGED) > 0).view("uint8")
        count, _, stats, centres = cv2.connectedComponentsWithStats(mask)
        rows = zip(range(1, count), stats[1:].tolist(), centres[1:].tolist())
        table.writerows([path, label, *box, *centre] for label, box, centre in rows)
"""


def write(path: Path, array: np.ndarray) -> None:
    if path.suffix == ".npy":
        np.save(path, array)
    else:
        cv2.imwrite(str(path), array.astype(np.uint16) if array.itemsize > 2 else array)


def fill_inputs(sources: list[Any], suffix: str | None = None) -> list[Path]:
    """A source is an array, or a file to copy. One source becomes NPY, and many PNG."""
    suffix = suffix or (".npy" if len(sources) == 1 else ".png")
    IN.mkdir()
    paths = [IN / f"{index}{suffix}" for index in range(len(sources))]
    for source, path in zip(sources, paths, strict=True):
        shutil.copyfile(source, path) if isinstance(source, Path) else write(path, source)
    return paths


def masks(count: int | None = None) -> Call:
    """The real masks, or generated ones, repeated to fill a folder."""

    def make() -> list[Any]:
        generated = (255 * inputs.blobs((side, side)) for side in (512, 1024, 2048))
        found = inputs.real_files("masks") or list(generated)
        return list(islice(cycle(found), count or len(found)))

    return make


def specks(*shape: int, order: Any = "C", files: int = 1) -> Call:
    return lambda: [np.asarray(inputs.noise(shape, 0.4, 1, n), order=order) for n in range(files)]


def pixels(mask: Any) -> np.ndarray:
    return read(mask) if isinstance(mask, Path) else np.asarray(mask)


def table_areas() -> list[float]:
    with TABLE.open(newline="") as file:
        return [float(row["area"]) for row in csv.DictReader(file)]


def flags(options: dict[str, Any]) -> list[str]:
    return [f"--{x.replace('_', '-')}={options[x]}".removesuffix("=True") for x in options]


def tabulating(options: dict[str, Any], peer: Call, sources: list[Any], build: Build) -> Contest:
    """Files to one table."""
    fill_inputs(sources)
    measure = partial(build.skerry.measure, **options)
    distinct = {id(source): source for source in sources}
    areas = {key: measure(pixels(source))["area"] for key, source in distinct.items()}
    arguments = "label", IN, "--quiet", "--stats", TABLE, *flags(options)
    return Contest(
        lambda each: partial(with_peak, each.command, *arguments),
        lambda _: np.array_equal(table_areas(), np.concatenate([areas[id(x)] for x in sources])),
        lambda: {"Script": peer},
        note=str,
        before=empty_outputs,
    )


def writing(suffix: str, dtype: str, sources: list[Any], build: Build) -> Contest:
    """Skerry's time is that of a run that writes the labels, less that of one that does not."""
    arrays = list(map(pixels, sources))
    fill_inputs(arrays, ".npy")
    labels = {
        OUT / f"{index}{suffix}": build.skerry.label(array, dtype=dtype).labels
        for index, array in enumerate(arrays)
    }

    def ours(each: Build) -> Timed:
        counting = partial(run, each.command, "label", IN, "--quiet", "--threads=1")
        saving = partial(counting, "-o", OUT, "--format", suffix, "--label-type", dtype)
        return Timed(host_clock(saving, 1) - host_clock(counting, 1))

    def with_opencv() -> None:
        for path, array in labels.items():
            cv2.imwrite(str(path), array)

    return Contest(
        lambda each: partial(ours, each),
        lambda _: all(np.array_equal(read(path), array) for path, array in labels.items()),
        lambda: {"OpenCV": lambda: Timed(host_clock(with_opencv, 1))},
        before=empty_outputs,
    )


def one_small_file(sources: list[Any], build: Build) -> Contest:
    smallest = min(sources, key=lambda mask: pixels(mask).size)
    (path,) = fill_inputs([smallest], ".png")
    count = build.skerry.label(pixels(smallest)).count
    return Contest(
        lambda each: partial(run, each.command, "label", path, "--json"),
        lambda printed: json.loads(printed)["count"] == count,
    )


def converting(
    verb: str, options: dict[str, int], peer: Any, arrays: list[np.ndarray], build: Build
) -> Contest:
    """Files to files. The peer's time leaves out Python's start."""
    paths = fill_inputs(arrays)
    arguments = verb, IN, "-o", OUT, "--format", paths[0].suffix, "--quiet", *flags(options)

    def is_right(path: Path) -> bool:
        expected = getattr(build.skerry, verb)(read(path), **options)
        return np.array_equal(read(OUT / path.name), expected[0] if verb == "label" else expected)

    def convert() -> None:
        for path in paths:
            write(OUT / path.name, peer(read(path)))

    return Contest(
        lambda each: partial(run, each.command, *arguments),
        lambda _: all(map(is_right, paths)),
        lambda: {"Script": convert},
        before=empty_outputs,
    )


def within_budget(planes: int, outputs: list[str], block: np.ndarray, build: Build) -> Contest:
    """A headerless volume of 2048x2048 planes that repeats one periodic block."""
    block, foreground = np.tile(block, (1, 4, 4)), 0
    with open("in.raw", "wb") as file:
        for first in range(0, planes, len(block)):
            block[: planes - first].tofile(file)
            foreground += int(np.count_nonzero(block[: planes - first]))
    arguments = ["label", "in.raw", f"--shape={planes}x2048x2048", "--dtype=uint8", "--quiet"]
    arguments += ["--memory=1GiB", f"--stats={TABLE}", *outputs]

    def settle() -> None:
        empty_outputs()
        os.sync()

    return Contest(
        lambda each: partial(with_peak, each.command, *arguments),
        lambda _: sum(table_areas()) == foreground,
        note=str,
        before=settle,
    )


def with_opencv(mask: np.ndarray) -> Any:
    return cv2.connectedComponents(mask)[1]


def with_cc3d(mask: np.ndarray) -> Any:
    return cc3d.connected_components(mask)


def dust(mask: np.ndarray) -> Any:
    return cc3d.dust(mask, threshold=5, connectivity=8)


def table_with_cc3d() -> None:
    path = IN / "0.npy"
    found = cc3d.statistics(with_cc3d(read(path)), no_slice_conversion=True)
    columns = (found[x][1:].tolist() for x in ("voxel_counts", "bounding_boxes", "centroids"))
    with TABLE.open("w", newline="") as file:
        rows = zip(*columns, strict=True)
        csv.writer(file).writerows([path, area, *box, *centre] for area, box, centre in rows)


table_with_opencv = partial(run, sys.executable, "-c", OPENCV_SCRIPT, IN, TABLE)
to_table = partial(tabulating, {"binary": True}, table_with_opencv)
to_table_on_one_thread = partial(tabulating, {"binary": True, "threads": 1}, table_with_opencv)
values_to_table = partial(tabulating, {}, table_with_cc3d)
beside_opencv = partial(converting, "label", {}, with_opencv)
beside_transposed = partial(converting, "label", {}, lambda mask: with_opencv(mask.T).T)
beside_cc3d = partial(converting, "label", {}, with_cc3d)
cleaning = partial(converting, "clean", {"min_size": 5}, dust)
slicing = partial(converting, "label", {"ndim": 2}, lambda x: np.stack([*map(with_opencv, x)]))

FILES = [
    Case("table/masks", masks(), to_table),
    Case("table/masks-one-thread", masks(), to_table_on_one_thread),
    Case("write/png-uint16", masks(), partial(writing, ".png", "uint16"), REPORTED),
    Case("write/tiff-uint16", masks(), partial(writing, ".tif", "uint16"), REPORTED),
    Case("write/tiff-int32", masks(), partial(writing, ".tif", "int32"), REPORTED),
    Case("count/small-file", masks(), one_small_file, replace(MEDIAN, turn=0.06)),
]
FOLDERS = [
    Case("table/200-masks", masks(200), to_table),
    Case("table/200-masks-one-thread", masks(200), to_table_on_one_thread),
    Case("table/2000-masks", masks(2000), to_table, ONCE),
]
ODD_FILES = [
    Case("label/100000-slices", specks(100_000, 8, 8), slicing),
    Case("label/1x1e7", specks(1, 10**7), beside_opencv),
    Case("label/1e7x1", specks(10**7, 1), beside_cc3d),
    Case("label/fortran-2d", specks(4000, 4000, order="F"), beside_transposed),
    Case("label/fortran-3d", specks(256, 256, 256, order="F"), beside_cc3d),
    Case("label/3000-tiny-pngs", specks(16, 16, files=3000), beside_opencv),
    Case("clean/1x1e7", specks(1, 10**7), cleaning),
    Case("clean/fortran-2d", specks(4000, 4000, order="F"), cleaning),
    Case("table/all-different", lambda: [inputs.all_different((700, 700))], values_to_table),
]
BUDGET = [
    Case(f"{name}/{planes}-planes", inputs.periodic_block, partial(within_budget, planes, outputs))
    for planes in (205, 2048)
    for name, outputs in [("table", []), ("labels", ["-o", f"{OUT}/labels.npy"])]
]

# ---- Copies and checks ----

COPY_SIZE = 512 << 20
COMMANDS = {
    "deviceQuery": "deviceQuery",
    "check": "check --device cuda:0",
    "shmoo": "bandwidthTest --mode=shmoo",
    "pageable": "bandwidthTest --memory=pageable",
}
# For each route: its copies that run at once, as (target, source), and how many make a sample.
ROUTES = {
    "host_to_device": ([("spare", "outbox")], 3),
    "device_to_host": ([("inbox", "data")], 3),
    "both_ways": ([("spare", "outbox"), ("inbox", "data")], 3),
    "within_device": ([("spare", "data")], 30),
}


def checking(line: str, build: Build) -> Contest:
    """These commands verify their own work, and fail if it is wrong."""
    return Contest(lambda each: partial(run, each.command, *line.split()), bool)


def plain_copies(route: str) -> Timed:
    """cudaMemcpyAsync. Like Skerry, it pins fresh buffers: where they lie affects the speed."""
    runtime, (pairs, repeats) = cupy.cuda.runtime, ROUTES[route]
    data, spare = cupy.random.random(COPY_SIZE // 8), cupy.empty(COPY_SIZE, "uint8")
    at = {name: runtime.hostAlloc(COPY_SIZE, 0) for name in ("inbox", "outbox")}
    at |= {"data": data.data.ptr, "spare": spare.data.ptr}
    runtime.memcpy(at["outbox"], at["data"], COPY_SIZE, runtime.memcpyDefault)
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in pairs]

    def sample() -> float:
        runtime.deviceSynchronize()
        start = streams[0].record(cupy.cuda.Event())
        for stream, (to, source) in [*zip(streams, pairs, strict=True)] * repeats:
            runtime.memcpyAsync(at[to], at[source], COPY_SIZE, runtime.memcpyDefault, stream.ptr)
        stops = [stream.record(cupy.cuda.Event()) for stream in streams]
        runtime.deviceSynchronize()
        return float(max(cupy.cuda.get_elapsed_time(start, stop) for stop in stops)) / 1e3 / repeats

    seconds = statistics.median([sample() for _ in range(6)][1:])
    runtime.freeHost(at["inbox"])
    runtime.freeHost(at["outbox"])
    return Timed(seconds)


def copying(route: str, build: Build) -> Contest:
    moved = COPY_SIZE * (2 if route in ("both_ways", "within_device") else 1)
    line = f"bandwidth --json --device cuda:0 --memory pinned --routes {route} --size {COPY_SIZE}"

    def ours(each: Build) -> Timed:
        rows = json.loads(run(each.command, *line.split()))["transfers"]
        return Timed(moved / rows[0]["gb_per_s"] / 1e9, [row["route"] for row in rows])

    return Contest(
        lambda each: partial(ours, each),
        lambda timed: timed.result == [route],
        lambda: {"Plain copies": partial(plain_copies, route)},
        amount=moved,
    )


# ---- A program written for NPP ----


def npp_program(way: str, form: str, files: list[Path], build: Build) -> Contest:
    """Skerry is "linked" ahead of NPP, or "preloaded". Lines that start "same:" must agree."""
    arguments = [x for path in files for x in (path, *re.findall(r"_(\d+)x(\d+)_", path.name)[0])]
    run("nvcc", "-O2", "-c", Path(__file__).with_name("npp_program.c"), "-o", "program.o")
    run("nvcc", "program.o", "-o", "plain", "-lnppif")

    def timed(program: str, **variables: str) -> Timed:
        printed = run(f"./{program}", *arguments, **variables)
        lines = dict(line.split("\t") for line in printed.splitlines())
        return Timed(float(lines[f"microseconds, {form}"]) / 1e6, lines)

    def ours(each: Build) -> Call:
        if way == "preloaded":
            return partial(timed, "plain", LD_PRELOAD=str(each.folder / "libskerry_npp.so"))
        ahead = f"-L{each.folder}", f"-Xlinker=-rpath={each.folder}", "-lskerry_npp"
        run("nvcc", "program.o", "-o", each.package, *ahead, "-lnppif")
        return partial(timed, each.package)

    npp, regions = timed("plain").result, f"regions, {form}"
    counts = [str(build.skerry.label(read(path), background="none").count) for path in files]

    def is_right(ours: Timed) -> bool:
        agrees = all(ours.result[key] == npp[key] for key in npp if key.startswith("same:"))
        return agrees and ours.result[regions].split() == counts

    note = f"{' '.join(counts)} components; NPP counts{npp[regions]}"
    return Contest(ours, is_right, lambda: {"NPP": partial(timed, "plain")}, note=lambda _: note)


NPP = [
    Case(name, partial(inputs.real_files, "npp"), partial(npp_program, way, form))
    for name, way, form in [
        ("linked/singly", "linked", "one by one"),
        ("linked/batch", "linked", "as a batch"),
        ("preloaded/batch", "preloaded", "as a batch"),
    ]
    if inputs.NPP_SAMPLES
]

# ---- Dask ----


def two_workers() -> Any:
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    return distributed.Client(n_workers=2, threads_per_worker=1, **settings)


def from_zarr(volume: np.ndarray, build: Build) -> Contest:
    """With 6 neighbours, because dask-image is far slower with 26."""
    count, client = build.skerry.label(volume, connectivity=6).count, two_workers()
    dask_array.from_array(volume, chunks=128).to_zarr(str(IN.resolve()))
    image = dask_array.from_zarr(str(IN.resolve()))
    image.max().compute()  # starts the workers, and brings the files into the cache

    def ours(each: Build) -> Call:
        label = each.skerry.dask.label
        label(image[:8, :8, :8].rechunk(4))[0].compute()  # the workers import the package
        return lambda: label(image, connectivity=6)[0].max().compute()

    return Contest(
        ours,
        lambda highest: highest == count,
        lambda: {"dask-image": lambda: ndmeasure.label(image)[0].max().compute()},
        close=client.close,
    )


def step_by_step(volume: np.ndarray, build: Build) -> Contest:
    """On one thread. The note has each step's seconds, and the megabytes of its packets."""
    expected = build.skerry.label(volume).labels

    def ours(each: Build) -> tuple[Any, str]:
        seconds: Any = Counter()
        sizes: Counter[str] = Counter()

        def clock(sign: int, key: Any, result: Any, *_: object) -> None:
            step = str(key[0]).split("-")[1] if isinstance(key, tuple) else key
            seconds[step] += sign * time.perf_counter()
            packets = result[0] if isinstance(result, tuple) else result  # a join's summary
            sizes[step] += sum(map(len, packets)) if isinstance(packets, list) else 0

        labels = each.skerry.dask.label(dask_array.from_array(volume, 128, name=False)).labels
        with dask_callbacks.Callback(pretask=partial(clock, -1), posttask=partial(clock, 1)):
            labels = labels.persist(scheduler="sync", optimize_graph=False)
        return labels, ", ".join(f"{x} {seconds[x]:.2f} s {sizes[x] / 1e6:.2f} MB" for x in seconds)

    return Contest(
        lambda each: partial(ours, each),
        lambda result: np.array_equal(result[0].compute(), expected),
        note=lambda result: result[1],
    )


def scheduling(side: int, build: Build) -> Contest:
    """Chunks so small that only Dask's own costs count. The scheduler runs in this process."""
    client, image = two_workers(), dask_array.zeros((2 * side,) * 3, dtype=bool, chunks=2)

    def ours(label: Callable[[Any], Any]) -> tuple[int, str]:
        start = time.perf_counter()
        labels = label(image).labels
        note = f"{time.perf_counter() - start:.1f} s to plan {len(labels.dask)} tasks"
        return labels.max().compute(), note

    return Contest(
        lambda each: partial(ours, each.skerry.dask.label),
        lambda result: result[0] == 0,
        note=lambda result: result[1],
        close=client.close,
    )


blobs_512 = partial(inputs.blobs, (512,) * 3, 4)
DASK = [
    Case("zarr/blobs-512^3", blobs_512, from_zarr),
    Case("steps/blobs-512^3", blobs_512, step_by_step),
    Case("steps/noise-512^3", partial(inputs.noise, (512,) * 3, 0.1), step_by_step),
    Case("scheduling/512-chunks", lambda: 8, scheduling),
    Case("scheduling/4913-chunks", lambda: 17, scheduling),
]
CHECKS = [Case(f"command/{name}", partial(str, x), checking) for name, x in COMMANDS.items()]
COPIES = [Case(f"pinned/{route}", partial(str, route), copying) for route in ROUTES]

SUITES = [
    Suite("files", "ms", MEDIAN, FILES),
    Suite("folders", "s", MEDIAN, FOLDERS),
    Suite("odd-files", "ms", replace(MEDIAN, rounds=3), ODD_FILES),
    Suite("budget", "s", ONCE, BUDGET, on_request=True),  # it needs 41 GiB in TMPDIR
    Suite("dask", "s", ONCE, DASK, isolated=True),
    Suite("npp", "µs", replace(REPORTED, rounds=3), NPP, needs_gpu=True),
    Suite("checks", "s", replace(MEDIAN, rounds=3), CHECKS, needs_gpu=True),
    Suite("copies", "GB/s", replace(REPORTED, rounds=9), COPIES, needs_gpu=True),
]
