"""Labelling what does not fit: Dask beside dask-image, a file within a budget, and joins.

python bench/large.py [dask] [file] [joins] [scheduling] [devices]

"file" needs 41 GiB of disk in TMPDIR, so it runs only when named. So does "devices", for a GPU.
"""

import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cases
import numpy as np
import skerry
from report import print_heading, print_row

PROGRAM = Path(os.environ.get("SKERRY_BUILD", "build"), "skerry")


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def two_workers() -> Any:
    from distributed import Client

    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    return Client(n_workers=2, threads_per_worker=1, **settings)


def dask_beside_dask_image() -> None:
    import dask.array as da
    import distributed
    from dask_image import ndmeasure

    volume = cases.blobs((512,) * 3, 4)
    expected, count = skerry.label(volume, connectivity=6)  # dask-image is far slower with 26
    print_heading("512^3 blobs in 128^3 chunks, on two workers", ["Labeller", "Seconds"])
    with tempfile.TemporaryDirectory() as folder, two_workers() as client:
        da.from_array(volume, chunks=128).to_zarr(folder)
        image = da.from_zarr(folder)
        image.max().compute()  # starts the workers, and brings the files into the cache
        contenders: dict[str, Callable[[], Any]] = {
            "Skerry": lambda: skerry.dask.label(image, connectivity=6)[0],
            "dask-image": lambda: ndmeasure.label(image)[0],
        }
        for name, label in contenders.items():
            start = time.perf_counter()
            assert label().max().compute() == count
            print_row([name, time.perf_counter() - start])

        chunks = client.persist(contenders["Skerry"]())
        next(distributed.as_completed(distributed.futures_of(chunks)))
        os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)
        assert np.array_equal(chunks.compute(), expected)
        print("\nWith a worker killed midway, the labels are still those of the whole volume.")


def file_within_budget() -> None:
    """The volumes repeat one periodic block of blobs."""
    block = np.tile(cases.blobs((128, 512, 512), 4), (1, 4, 4))
    print_heading(
        "A volume of 2048x2048 planes, with --memory 1GiB",
        ["Input, GiB", "Outputs", "Seconds", "Seconds a GiB", "Peak, MiB"],
    )
    for planes in 205, 2048:
        with tempfile.TemporaryDirectory() as folder:
            with open(f"{folder}/in.raw", "wb") as file:
                for first in range(0, planes, len(block)):
                    block[: planes - first].tofile(file)
            reading = ["in.raw", "--shape", f"{planes}x2048x2048", "--dtype", "uint8"]
            for outputs in ["--stats", "t.csv"], ["--stats", "t.csv", "-o", "out.npy"]:
                os.sync()
                command = [str(PROGRAM.resolve()), "label", "-q", "--memory", "1GiB", *reading]
                report = subprocess.run(
                    ["time", "-f", "%e %M", *command, *outputs],
                    cwd=folder,
                    capture_output=True,
                    check=True,
                )
                seconds, peak = map(float, report.stderr.split())
                size = planes / 256
                what = "Labels and table" if "-o" in outputs else "Table"
                print_row([size, what, seconds, seconds / size, peak / 1024])


def watch_steps(labels: Any) -> dict[str, list[tuple[float, int]]]:
    """Computes on one thread. Gives each task's seconds and the bytes of its packets, by step."""
    from dask.callbacks import Callback

    steps: dict[str, list[tuple[float, int]]] = {}
    starts: list[float] = []

    def end(key: Any, result: Any, *_: object) -> None:
        packets = result[0] if isinstance(result, tuple) else result  # a join's summary
        size = sum(map(len, packets)) if isinstance(packets, list) else 0
        steps.setdefault(key[0].split("-")[1], []).append((time.perf_counter() - starts[-1], size))

    with Callback(pretask=lambda *_: starts.append(time.perf_counter()), posttask=end):
        labels.persist(scheduler="sync", optimize_graph=False)
    return steps


def joins() -> None:
    import dask.array as da

    columns = ["Volume", "Step", "Tasks", "Seconds", "MB in all", "MB, largest"]
    print_heading("512^3 voxels in 128^3 chunks, on one thread", columns)
    volumes = {"blobs": cases.blobs((512,) * 3, 4), "noise": cases.noise((512,) * 3, 0.1)}
    for name, volume in volumes.items():
        steps = watch_steps(skerry.dask.label(da.from_array(volume, 128, name=False)).labels)
        for step in "summarise", "join", "seam", "numbering", "label":
            seconds, sizes = zip(*steps[step], strict=True)
            print_row([name, step, len(sizes), sum(seconds), sum(sizes) / 1e6, max(sizes) / 1e6])


def scheduling() -> None:
    """Chunks so small that only Dask's own costs count. The scheduler runs in this process."""
    import dask.array as da

    columns = ["Chunks", "Tasks", "Planning, s", "Running, s", "Peak memory, MB"]
    print_heading("Dask's own costs, on two workers", columns)
    with two_workers():
        for side in 8, 17:
            image = da.zeros((2 * side,) * 3, dtype=bool, chunks=2)
            planning, result = timed(partial(skerry.dask.label, image))
            running, _ = timed(result.labels.max().compute)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
            print_row([image.npartitions, len(result.labels.dask), planning, running, peak])


def devices() -> None:
    volume = np.tile(cases.blobs((128, 512, 512), 4), (8, 2, 2))
    out = np.zeros(volume.shape, np.int32)
    print_heading("1024^3 blobs in pageable host memory", ["Devices", "Seconds"])
    expected = skerry.label(volume, device="cpu").labels
    for device in "cpu", "cuda:0", "cuda:0,cuda:0":
        runs = [timed(partial(skerry.label, volume, out=out, device=device)) for _ in range(3)]
        assert np.array_equal(out, expected)
        print_row([device, min(seconds for seconds, _ in runs)])


if __name__ == "__main__":
    parts = {
        "dask": dask_beside_dask_image,
        "file": file_within_budget,
        "joins": joins,
        "scheduling": scheduling,
        "devices": devices,
    }
    for part in sys.argv[1:] or ["scheduling", "joins", "dask"]:
        parts[part]()
