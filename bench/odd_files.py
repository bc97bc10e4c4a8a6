"""Times skerry label and clean on odd files, beside scripts that use OpenCV and cc3d.

Usage: python bench/odd_files.py [PROGRAM]. Times are in milliseconds. A script's time leaves out
Python's start and its imports.
"""

import csv
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cc3d
import cv2
import numpy as np
from files import median_times, read_image, run
from report import print_heading, print_row

RANDOM = np.random.default_rng(0)


def noise(*shape: int) -> Any:
    return (RANDOM.random(shape, np.float32) < 0.4).astype(np.uint8)


def with_opencv(mask: Any) -> Any:
    return cv2.connectedComponents(mask)[1]


def convert(function: Callable[[Any], Any], source: Path, target: Path) -> None:
    np.save(target, function(np.load(source)))


def slice_by_slice(stack: Any) -> Any:
    return np.stack(list(map(with_opencv, stack)))


def tabulate_values(source: Path, target: Path) -> None:
    table = cc3d.statistics(cc3d.connected_components(np.load(source)), no_slice_conversion=True)
    columns = table["voxel_counts"], table["bounding_boxes"], table["centroids"]
    with target.open("w", newline="") as file:
        rows = zip(*(column[1:].tolist() for column in columns), strict=True)
        csv.writer(file).writerows([source, area, *box, *centre] for area, box, centre in rows)


def convert_folder(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        cv2.imwrite(str(target / path.name), with_opencv(read_image(path)).astype(np.uint16))


def cases(scratch: Path) -> Iterator[tuple[str, list[str | Path], Callable[[], None]]]:
    """A name, Skerry's arguments, and the peer."""
    source, target = scratch / "in.npy", scratch / "out.npy"
    dust = partial(cc3d.dust, threshold=5, connectivity=8)
    arrays = [
        ("100,000 slices of 8 x 8", noise(100_000, 8, 8), ["label", "--ndim=2"], slice_by_slice),
        ("1 x 10^7", noise(1, 10**7), ["label"], with_opencv),
        ("10^7 x 1", noise(10**7, 1), ["label"], cc3d.connected_components),
        ("Fortran 4000²", noise(4000, 4000).T, ["label"], lambda mask: with_opencv(mask.T).T),
        ("Fortran 256³", noise(256, 256, 256).T, ["label"], cc3d.connected_components),
        ("Cleaning 1 x 10^7", noise(1, 10**7), ["clean", "--min-size=5"], dust),
        ("Cleaning Fortran 4000²", noise(4000, 4000).T, ["clean", "--min-size=5"], dust),
    ]
    for name, array, (verb, *options), function in arrays:
        np.save(source, array)
        yield (
            name,
            [verb, source, "-o", target, *options],
            partial(convert, function, source, target),
        )

    np.save(source, np.arange(1, 1 + 700**2, dtype=np.int32).reshape(700, 700))
    table = scratch / "out.csv"
    peer = partial(tabulate_values, source, table)
    yield "700², every pixel different, --stats", ["label", source, "--stats", table], peer

    folder, results = scratch / "tiny", scratch / "labels"
    folder.mkdir()
    for i in range(3000):
        cv2.imwrite(str(folder / f"{i}.png"), 255 * noise(16, 16))
    arguments: list[str | Path] = ["label", folder, "-o", results, "--format=png"]
    yield "3,000 PNGs of 16 x 16", arguments, partial(convert_folder, folder, results)


def remove_outputs(scratch: Path) -> None:
    """Some file systems wait for the disk when a file is replaced."""
    for path in [*scratch.glob("out.*"), *scratch.glob("labels/*")]:
        path.unlink()


def main() -> None:
    program = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "build/skerry"
    print_heading("Odd files", ["File", "Script", "Skerry", "One thread", "Skerry / script"])
    with tempfile.TemporaryDirectory() as folder:
        clear = partial(remove_outputs, Path(folder))
        for name, arguments, peer in cases(Path(folder)):
            ours = partial(run, program, *arguments, "--quiet")
            turns = clear, peer, clear, ours, clear, partial(ours, "--threads=1")
            times = median_times(*turns, rounds=3)[1::2]
            print_row([name, *times, times[1] / times[0]])


if __name__ == "__main__":
    main()
