"""Times the skerry program on files, beside OpenCV in the same run. Each result is checked first.

Usage: python bench/files.py [PROGRAM]. The masks are those in $SKERRY_DATA/masks, or generated.
"""

import csv
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

ROUNDS = 5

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


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def read_image(path: Path) -> np.ndarray:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))


def median_times(*tasks: Callable[[], object], rounds: int = ROUNDS) -> list[float]:
    """Milliseconds. The tasks take turns, so that a busy machine slows them alike."""
    samples: list[list[float]] = [[] for _ in tasks]
    for _ in range(rounds):
        for task, times in zip(tasks, samples, strict=True):
            start = time.perf_counter()
            task()
            times.append(1e3 * (time.perf_counter() - start))
    return [statistics.median(times) for times in samples]


def peak_megabytes(*command: str | Path) -> float:
    """Through GNU time, because a child of this process would inherit its peak."""
    done = subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def find_masks(scratch: Path) -> list[Path]:
    if data := os.environ.get("SKERRY_DATA"):
        return sorted(Path(data, "masks").glob("*.png"))
    random = np.random.default_rng(0)
    for side in (512, 1024, 2048, 4096):
        field = cv2.GaussianBlur(random.standard_normal((side, side), np.float32), (0, 0), 6)
        cv2.imwrite(str(scratch / f"blobs-{side}.png"), (field > 0.04).astype(np.uint8) * 255)
    return sorted(scratch.glob("*.png"))


def fill_folder(folder: Path, masks: list[Path], count: int) -> Path:
    folder.mkdir()
    for i in range(count):
        shutil.copyfile(masks[i % len(masks)], folder / f"{i}.png")
    return folder


def areas(table: Path) -> Counter[tuple[str, float]]:
    with table.open(newline="") as file:
        return Counter((row["file"], float(row["area"])) for row in csv.DictReader(file))


def time_folder(program: Path, masks: list[Path], scratch: Path) -> None:
    folder = fill_folder(scratch / "200", masks, 200)
    ours, theirs = scratch / "skerry.csv", scratch / "opencv.csv"
    command: list[str | Path] = [program, "label", "--binary", "--quiet", "--stats", ours]
    opencv = partial(run, sys.executable, "-c", OPENCV_SCRIPT, folder, theirs)
    run(*command, folder)
    opencv()
    assert areas(ours) == areas(theirs)
    all_cores, one_core, peer = median_times(
        partial(run, *command, folder), partial(run, *command, folder, "--threads=1"), opencv
    )
    print(f"200 masks to one CSV of {areas(ours).total()} rows; OpenCV script {peer:.0f} ms")
    print(f"  Skerry             {all_cores:6.0f} ms, {peer / all_cores:.1f} times as fast")
    print(f"  Skerry, one thread {one_core:6.0f} ms, {peer / one_core:.1f} times as fast")
    few = peak_megabytes(*command, folder)
    many = peak_megabytes(*command, fill_folder(scratch / "2000", masks, 2000))
    print(f"  Peak memory {few:.0f} MB; for 2000 masks {many:.0f} MB")


def compare_writers(program: Path, mask: Path, folder: Path, suffix: str, type_: str) -> np.ndarray:
    """Milliseconds and megabytes for one file, Skerry's and then OpenCV's.

    Skerry's time is that of a run that writes, less that of one that does not. A run has many
    copies of a small mask, so that starting it adds little noise.
    """
    image = read_image(mask)
    copies = range(max(8_000_000 // image.size, 1))
    inputs, outputs = folder / "in", folder / "out"
    inputs.mkdir()
    for i in copies:
        np.save(inputs / f"{i}.npy", image)
    label = partial(run, program, "label", inputs, "-q", "--threads=1", "--label-type", type_)
    label("-o", outputs)
    labels = np.load(outputs / "0.npy")

    def with_skerry() -> None:
        label("-o", outputs, "--format", suffix)

    def with_opencv() -> None:
        for i in copies:
            cv2.imwrite(str(outputs / f"opencv{i}{suffix}"), labels)

    def clear() -> None:  # some file systems wait for the disk when a file is replaced
        shutil.rmtree(outputs)
        outputs.mkdir()

    _, writing, not_writing, peer = median_times(clear, with_skerry, label, with_opencv, rounds=9)
    assert np.array_equal(read_image(outputs / f"0{suffix}"), labels)
    sizes = [(outputs / f"{name}{suffix}").stat().st_size / 1e6 for name in ("0", "opencv0")]
    return np.array([(writing - not_writing) / len(copies), peer / len(copies), *sizes])


def time_writer(program: Path, masks: list[Path], suffix: str, type_: str) -> None:
    rows = []
    for mask in masks:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(compare_writers(program, mask, Path(folder), suffix, type_))
    own, peer, own_size, peer_size = np.sum(rows, axis=0)
    print(
        f"Writing {len(masks)} label files as {type_} {suffix}: Skerry {own:.0f} ms and "
        f"{own_size:.1f} MB, OpenCV {peer:.0f} ms and {peer_size:.1f} MB; {peer / own:.1f} times "
        f"as fast, and at worst {1 / max(row[0] / row[1] for row in rows):.1f}"
    )


def time_small_file(program: Path, masks: list[Path], scratch: Path) -> None:
    smallest = min(masks, key=lambda path: read_image(path).size)
    command = partial(run, program, "label", smallest, "-q")
    outputs: list[str | Path] = ["-o", scratch / "small.png", "--stats", scratch / "small.csv"]
    counting, writing = median_times(command, partial(command, *outputs), rounds=51)
    print(
        f"One small file ({smallest.name}): {counting:.1f} ms; with labels and table {writing:.1f}"
    )


def main() -> None:
    program = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "build/skerry"
    print(f"OpenCV {cv2.__version__}, {len(os.sched_getaffinity(0))} cores")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        masks = find_masks(scratch)
        time_folder(program, masks, scratch)
        for suffix, type_ in [(".png", "uint16"), (".tif", "int32"), (".tif", "uint16")]:
            time_writer(program, masks, suffix, type_)
        time_small_file(program, masks, scratch)


if __name__ == "__main__":
    main()
