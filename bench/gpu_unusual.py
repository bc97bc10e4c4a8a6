"""Checks and times Skerry on a GPU on inputs and options that nobody tunes to.

The floor is the time to read the input and write the output once, at the speed of a copy. The peer
is the fastest of those that take the case. Growth is the time for ten times the input, as a
multiple, from 3 copies of it to 30, which is past the cache.
"""

import argparse
import importlib.util
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

import cases
import cupy
import npp
import numpy as np
import skerry
from cupyx.scipy import ndimage
from gpu import microseconds, time_labelling
from report import print_heading, print_row
from unusual_cases import UNUSUAL, Case, spiral

Call = Callable[[], Any]
COLUMNS = ["Floor", "Skerry", "Fastest peer", "Its time", "Peer / Skerry"]
REACH = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}


@cache
def bytes_a_microsecond() -> float:
    source, target = cupy.ones((2, 1 << 28), cupy.uint8)
    return 2 * int(source.nbytes) / microseconds(partial(cupy.copyto, target, source))


def compare(own: float, moved_bytes: int, peers: dict[str, Call]) -> list[object]:
    """The cells of COLUMNS."""
    times = {name: microseconds(call) for name, call in peers.items()}
    best = min(times, key=times.__getitem__, default=None)
    rest = [None] * 3 if best is None else [best, times[best], times[best] / own]
    return [moved_bytes / bytes_a_microsecond(), own, *rest]


def with_cupy(image: Any, options: dict[str, Any]) -> Any:
    axes = options.get("ndim", image.ndim)
    structure = np.zeros((3,) * image.ndim, bool)
    reach = REACH.get(options.get("connectivity", 0), axes)
    structure[(1,) * (image.ndim - axes)] = abs(np.indices((3,) * axes) - 1).sum(0) <= reach
    return ndimage.label(image > options.get("threshold", 0), structure)[0]


def with_cucim(image: Any) -> Any:
    from cucim.skimage import measure

    return measure.label(image.astype(cupy.int32, copy=False))


def labelling_peers(image: Any, options: dict[str, Any]) -> dict[str, Call]:
    if isinstance(image, list):
        if len({array.shape for array in image}) > 1:
            return {"CuPy": lambda: [with_cupy(array, options) for array in image]}
        return {"CuPy": lambda: with_cupy(cupy.stack(image), {"ndim": image[0].ndim})}
    peers: dict[str, Call] = {}
    if options.get("binary") or "threshold" in options:
        peers["CuPy"] = partial(with_cupy, image, options)
    elif importlib.util.find_spec("cucim"):
        peers["cuCIM"] = partial(with_cucim, image)
    is_square = image.ndim == 2 and image.shape[0] == image.shape[1] and image.flags.c_contiguous
    if is_square and image.dtype == cupy.uint8 and options.get("connectivity", 8) == 8:
        peers["NPP"] = npp.one_image(image)
    return peers


def time_unchecked(image: Any, **options: Any) -> float:
    return microseconds(partial(skerry.label, image, out=cupy.empty(image.shape, "i4"), **options))


def growth(dense: Any, case: Case) -> float:
    axis = int(np.argmax(dense.shape))
    small, large = (
        time_unchecked(case.view(cupy.concatenate([dense] * copies, axis)), **case.options)
        for copies in (3, 30)
    )
    return large / small


def time_input(case: Case, peers: bool) -> list[object]:
    if isinstance(case.dense, list):
        image = arrays = [cupy.asarray(array) for array in case.dense]
        grows = None
    else:
        dense = cupy.asarray(case.dense)
        image = case.view(dense)
        arrays, grows = [image], growth(dense, case)
    moved = sum(array.nbytes + 4 * array.size for array in arrays)
    others = labelling_peers(image, case.options) if peers else {}
    return [*compare(time_labelling(image, **case.options), moved, others), grows]


def filtered_with_cupy(image: Any, min_size: int = 0, largest: int = 0) -> Any:
    labels = with_cupy(image, {})
    areas = cupy.bincount(labels.ravel())
    areas[0] = 0
    kept = areas >= (cupy.sort(areas)[-largest] if largest else min_size)
    return (kept.cumsum(dtype=cupy.int32) * kept)[labels]


def sums_with_cupy(labels: Any, weights: list[Any]) -> list[Any]:
    """Less than a table: for each value, its area and some sums."""
    flat = labels.ravel()
    return [cupy.bincount(flat), *(cupy.bincount(flat, each.ravel()) for each in weights)]


def time_options(peers: bool) -> None:
    """Where CuPy lacks an option, as it does `wrap`, it labels without."""
    print_heading("Options on 4096x4096, in microseconds", ["Call", *COLUMNS])
    shape = 4096, 4096
    blobs, specks = cupy.asarray(cases.blobs(shape, 8)), cupy.asarray(cases.noise(shape, 0.1))
    classes, shades = cupy.asarray(cases.classes(shape, 8)), cupy.asarray(cases.field(shape, 1, 0))
    instances, coordinates = skerry.label(blobs).labels, list(cupy.indices(shape, cupy.float32))

    def report(name: str, own: float, bytes_a_pixel: int, peer: Call) -> None:
        print_row(
            [name, *compare(own, bytes_a_pixel * blobs.size, {"CuPy": peer} if peers else {})]
        )

    plain = partial(with_cupy, blobs, {})
    for dtype in map(np.dtype, ["int64", "uint16"]):
        own = time_labelling(blobs, binary=True, dtype=dtype)
        report(f"{dtype} labels", own, 1 + dtype.itemsize, plain)
    report("wrap", time_labelling(blobs, binary=True, wrap=(0, 1)), 5, plain)
    for name, image in {"blobs": blobs, "specks": specks}.items():
        for option, value in ("min_size", 5), ("largest", 1), ("largest", 10), ("largest", 1000):
            own = time_labelling(image, binary=True, **{option: value})
            peer = partial(filtered_with_cupy, image, **{option: value})
            report(f"{option}={value}, {name}", own, 5, peer)
    scattered = cupy.asarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    for name, image in {"instances": instances, "classes": classes, "noise": scattered}.items():
        call = partial(skerry.measure, image, connected=False)
        areas = cupy.bincount(image.ravel())[1:]
        assert cupy.array_equal(call()["num_pixels"], areas[areas > 0])
        peer = partial(sums_with_cupy, image, coordinates)
        report(f"connected=False, {name}", microseconds(call), image.itemsize, peer)
    own = microseconds(partial(skerry.measure, blobs, binary=True, intensity=shades))
    report("intensity", own, 5, lambda: sums_with_cupy(plain(), [*coordinates, shades]))
    different = cupy.asarray(np.random.default_rng(0).permutation(blobs.size).astype(np.int32))
    for name, image in {"instances": instances, "all different": different}.items():
        own = microseconds(partial(skerry.compress, image))
        report(f"compress, {name}", own, 8, partial(cupy.unique, image, return_inverse=True))


def time_long_chains() -> None:
    """Copies of these would only be more components, so they are drawn larger instead."""
    print_heading("One long component, in microseconds", ["Input", "3000^2", "9488^2", "Growth"])
    for name, draw in {"spiral": spiral, "snake": cases.snake}.items():
        small, large = (time_unchecked(cupy.asarray(draw(n)), binary=True) for n in (3000, 9488))
        print_row([name, small, large, large / small])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peers", action="store_true", help="time only Skerry and the floor")
    peers = not parser.parse_args().no_peers
    with ThreadPoolExecutor() as pool:
        inputs = dict(zip(UNUSUAL, pool.map(lambda make: make(), UNUSUAL.values()), strict=True))
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    print_heading("Unusual inputs, in microseconds", ["Input", *COLUMNS, "Growth"])
    for name, case in inputs.items():
        print_row([name, *time_input(case, peers)])
    time_options(peers)
    time_long_chains()


if __name__ == "__main__":
    main()
