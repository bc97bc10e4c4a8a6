"""The inputs of the cases, by name: generated ones, and the real images in SKERRY_DATA."""

import math
import os
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy import ndimage

Shape = tuple[int, ...]
View = Callable[[Any], Any]

SQUARE, CUBE, LARGE = (2048, 2048), (160, 160, 160), (8192, 8192)
# Where site percolation sets in for each connectivity, so that components are most tangled.
PERCOLATION = {4: 0.593, 8: 0.407, 6: 0.312, 18: 0.137, 26: 0.098}


@dataclass(frozen=True)
class Input:
    dense: Any
    """An array or a list of them, in C order, so that it can be copied before `view` is taken."""
    options: dict[str, Any] = field(default_factory=dict)
    view: View = lambda array: array
    operands: tuple[Any, ...] = ()  # those after the first


Maker = Callable[[], Input]
Inputs = dict[str, Maker]


def noise(shape: Shape, density: float = 0.5, grain: int = 1, seed: int = 0) -> np.ndarray:
    """Cells of `grain` pixels a side, each set with probability `density`."""
    cells = np.random.default_rng(seed).random([n // grain for n in shape], np.float32)
    image = (cells < density).astype(np.uint8)
    for axis in range(image.ndim if grain > 1 else 0):
        image = image.repeat(grain, axis)
    return image


def smooth(shape: Shape, radius: int, seed: int = 0) -> np.ndarray:
    values = np.random.default_rng(seed).random(shape, np.float32) - 0.5

    def blur(axis: int, part: np.ndarray) -> None:
        ndimage.uniform_filter1d(part, 2 * radius + 1, axis, part, "wrap")

    with ThreadPoolExecutor() as pool:
        for axis in [*range(values.ndim)] * 2:
            parts = np.array_split(values, values.size // 2**22 + 1, 0 if axis else 1)
            list((pool.map if parts[1:] else map)(partial(blur, axis), parts))
    return np.asarray(values / values.std())


def blobs(shape: Shape, radius: int = 8, seed: int = 0) -> np.ndarray:
    """Smooth islands over about 30% of the pixels, like a segmentation mask."""
    return (smooth(shape, radius, seed) > 0.5).astype(np.uint8)


periodic_block = partial(blobs, (128, 512, 512), 4)


def stack(count: int, make: Callable[..., np.ndarray], side: int, *arguments: Any) -> np.ndarray:
    return np.stack([make((side, side), *arguments, seed=seed) for seed in range(count)])


def classes(shape: Shape) -> np.ndarray:
    """A class map with values 1 to 8."""
    return np.asarray(np.clip(smooth(shape, 8) * 1.5 + 4, 0, 7.5) + 1, np.uint8)


def snake(side: int) -> np.ndarray:
    """One component, one pixel wide, that winds up and down through every other column."""
    image = np.zeros((side, side), np.uint8)
    image[:, ::2] = 1
    image[0, 1::4] = 1
    image[-1, 3::4] = 1
    return image


def spiral(side: int) -> np.ndarray:
    """One component, one pixel wide, that winds inward."""
    image = np.zeros((side, side), np.uint8)
    for near in range(0, side // 2, 2):
        far = side - 1 - near
        image[near, max(near - 2, 0) : far + 1] = 1
        image[near : far + 1, far] = 1
        image[far, near : far + 1] = 1
        image[near + 2 : far + 1, near] = 1
    return image


def checkerboard(shape: Shape) -> np.ndarray:
    return np.asarray(sum(np.indices(shape, np.uint16, sparse=True)) % 2, np.uint8)


def all_different(shape: Shape) -> np.ndarray:
    values = np.random.default_rng(0).permutation(math.prod(shape)) + 1
    return values.astype(np.int32).reshape(shape)


@cache
def shared_field(shape: Shape) -> np.ndarray:
    return smooth(shape, 8 if len(shape) == 2 else 3)


def plain(make: Callable[..., Any], *arguments: Any, **options: Any) -> Maker:
    return lambda: Input(make(*arguments), options)


mask = partial(plain, binary=True)


def viewed(shape: Shape, view: View) -> Maker:
    return lambda: Input((shared_field(shape) > 0.5).astype(np.uint8), {"binary": True}, view)


def one_channel() -> Input:
    channels = np.stack([blobs(SQUARE)] * 3, -1)
    return Input(channels, {"binary": True}, lambda array: array[..., 1])


def typed(dtype: str) -> Input:
    """A class map with background."""
    values = np.clip(shared_field(SQUARE) * 2, 0, 5).astype(np.uint8)
    return Input(values.astype(dtype), {"binary": dtype == "bool"})


def thresholded(dtype: str) -> Input:
    return Input(shared_field(SQUARE).astype(dtype), {"threshold": 0.5})


def huge_among_small() -> list[np.ndarray]:
    small = list(noise((1000, 32, 32), seed=1))
    return [*small[:500], blobs((4096, 4096)), *small[500:]]


def read(path: Path) -> np.ndarray:
    if path.suffix == ".npz":
        return np.asarray(next(iter(np.load(path).values())))
    if path.suffix == ".npy":
        return np.asarray(np.load(path))
    if size := re.search(r"_(\d+)x(\d+)_8u$", path.stem):
        shape = int(size[2]), int(size[1])
        return np.fromfile(path, np.uint8, math.prod(shape)).reshape(shape)
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED))


def real_files(folder: str) -> list[Path]:
    root = os.environ.get("SKERRY_DATA")
    return sorted(Path(root, folder).resolve().glob("*")) if root else []


def real(folder: str) -> Inputs:
    return {path.stem: plain(read, path) for path in real_files(folder)}


REAL_CLASS_MAPS = {name: make for name, make in real("masks").items() if name.startswith("multi")}
REAL_MASKS = {name: make for name, make in real("masks").items() if name not in REAL_CLASS_MAPS}
REAL_VOLUMES = real("volumes")
NPP_SAMPLES = {"npp-samples": plain(lambda: [*map(read, real_files("npp"))])} if real("npp") else {}

MASKS: Inputs = {
    "blobs-512": plain(blobs, (512, 512), 6),
    "blobs-2k": plain(blobs, SQUARE),
    "blobs-8k": plain(blobs, LARGE),
    "noise50-g1-2k": plain(noise, SQUARE),
    "noise50-g4-2k": plain(noise, SQUARE, 0.5, 4),
    "noise10-g1-8k": plain(noise, LARGE, 0.1),
    "noise50-g1-8k": plain(noise, LARGE),
    "noise50-g4-8k": plain(noise, LARGE, 0.5, 4),
    "noise50-g16-8k": plain(noise, LARGE, 0.5, 16),
    "full-8k": plain(np.ones, LARGE, np.uint8),
    "snake-2k": plain(snake, 2048),
    "blobs-1024x256": plain(stack, 1024, blobs, 256, 4, ndim=2),
    "blobs-64x1k": plain(stack, 64, blobs, 1024, 8, ndim=2),
    "blobs-256^3": plain(blobs, (256, 256, 256), 4),
    "blobs-512^3": plain(blobs, (512, 512, 512), 4),
    "noise30-g1-256^3": plain(noise, (256, 256, 256), 0.3),
}
SMALL = {"blobs-32": partial(blobs, (32, 32), 2), "noise-32": partial(noise, (32, 32))}

SHAPES: dict[str, Shape] = {
    "1x1e7": (1, 10**7),
    "1e7x1": (10**7, 1),
    "3x3e6": (3, 10**7 // 3),
    "3e6x3": (10**7 // 3, 3),
    "3x3x1e6": (3, 3, 10**6),
    "3x1e6x3": (3, 10**6, 3),
    "1e6x3x3": (10**6, 3, 3),
    **{f"width-{n}": (4_000_000 // n, n) for n in (2, 5, 8, 16, 31, 33, 64, 65, 100)},
}
FLOATS = ["float16", "float32", "float64"]
INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("u", "")]
UNUSUAL_ARRAYS: Inputs = {
    **{f"{name}-noise": mask(noise, shape) for name, shape in SHAPES.items()},
    **{f"{name}-blobs": mask(blobs, shape) for name, shape in SHAPES.items()},
    "fortran-2d": viewed(SQUARE, np.transpose),
    "fortran-3d": viewed(CUBE, np.transpose),
    "swapped-3d": viewed(CUBE, lambda array: array.swapaxes(1, 2)),
    "cropped-2d": viewed(SQUARE, lambda array: array[3:-5, 7:-9]),
    "cropped-3d": viewed(CUBE, lambda array: array[3:-5, 7:-9, 1:-2]),
    "stepped-2d": viewed(SQUARE, lambda array: array[::2, ::2]),
    "stepped-3d": viewed(CUBE, lambda array: array[::2, ::2, ::2]),
    "reversed-2d": viewed(SQUARE, lambda array: array[::-1, ::-1]),
    "one-channel": one_channel,
    "fortran-int32": lambda: replace(typed("int32"), view=np.transpose),
    "fortran-float32": lambda: replace(thresholded("float32"), view=np.transpose),
    **{f"values-{dtype}": partial(typed, dtype) for dtype in ["bool", *INTEGERS, *FLOATS]},
    **{f"threshold-{dtype}": partial(thresholded, dtype) for dtype in FLOATS},
    **{f"checkerboard-{n}": mask(checkerboard, SQUARE, connectivity=n) for n in (4, 8)},
    **{f"checkerboard-{n}": mask(checkerboard, CUBE, connectivity=n) for n in (6, 26)},
    "checkerboard-values": plain(lambda: checkerboard(SQUARE) + 1),
    "spiral": mask(spiral, 2048),
    "empty": mask(np.zeros, SQUARE, np.uint8),
    "full": mask(np.ones, SQUARE, np.uint8),
    **{
        f"percolation-{n}": mask(noise, SQUARE if n in (4, 8) else CUBE, density, connectivity=n)
        for n, density in PERCOLATION.items()
    },
    "all-different-2d": plain(all_different, SQUARE),
    "all-different-3d": plain(all_different, CUBE),
    "tiny-array": mask(noise, (100_000, 8, 8), ndim=2),
}
UNUSUAL = UNUSUAL_ARRAYS | {
    "tiny-list": mask(lambda: list(noise((100_000, 8, 8)))),
    "huge-among-small": mask(huge_among_small),
}


def growing(times: int) -> Inputs:
    """Even the smallest outgrow the caches, and the blocks that malloc reuses."""
    tangle = partial(noise, (2200 * times, 4000), PERCOLATION[8])
    side = round(3000 * times**0.5)
    inputs: Inputs = {
        "percolation": plain(tangle),
        "fortran": lambda: Input(tangle(), view=np.transpose),
        "narrow": plain(lambda: tangle().reshape(-1, 4)),
        "one-row": plain(lambda: tangle().reshape(1, -1)),
        "spiral": plain(spiral, side),
        "snake": plain(snake, side),
        "volume": plain(noise, (140 * times, 250, 250), 0.1),
        "tiny-list": plain(lambda: list(noise((20_000 * times, 8, 8)))),
        "shuffled": plain(all_different, (1500 * times, 1000)),
    }
    return {f"{name}-x{times}": make for name, make in inputs.items()}


def addends(count: int, dtype: Any, spread: int = 0, view: View = Input.view) -> Maker:
    """Normal values, times powers of two up to `spread` either side of 1."""

    def make() -> Input:
        random = np.random.default_rng(1)
        values = random.standard_normal(count, dtype=dtype)
        if spread:
            values = np.ldexp(values, random.integers(-spread, spread, count, dtype="int32"))
        return Input(values, view=view)

    return make


def products(orders: list[int], dtype: str, layout: Any = "C") -> Input:
    random = np.random.default_rng(1)
    matrices = [random.random((n, n)).astype(dtype, order=layout) for n in orders]
    return Input(matrices, operands=([random.random(n).astype(dtype) for n in orders],))


def product(shape: Shape, dtype: str, layout: Any = "C", steps: Shape = (1, 1)) -> Input:
    matrix = np.random.default_rng(1).random(shape).astype(dtype, order=layout)
    vector = np.random.default_rng(2).random(shape[1]).astype(dtype)
    return Input(matrix[:: steps[0], :: steps[1]], operands=(vector[:: steps[1]],))


REALS = ["float32", "float64"]
SPREADS = [("float32", 30), ("float32", 120), ("float64", 30), ("float64", 120), ("float64", 1000)]
SUMS = {
    "2^10-float32": addends(2**10, "float32"),
    **{f"2^25-{dtype}": addends(2**25, dtype) for dtype in REALS},
    **{f"2^25-{dtype}-wide{n}": addends(2**25, dtype, n) for dtype, n in SPREADS if n > 30},
}
SUM_VIEWS: dict[str, View] = {
    "every-other": lambda values: values[::2],
    "every-16th": lambda values: values[::16],
    "reversed": lambda values: values[::-1],
    "transposed": lambda values: values.reshape(4096, -1).T,
    "cropped": lambda values: values.reshape(4096, -1)[5:-5, 5:-5],
    "3-of-4-columns": lambda values: values.reshape(-1, 4)[:, :3],
    "corners-of-cubes": lambda values: values.reshape(-1, 4, 4, 4)[:, :3, :3, :3],
}
SUM_SHAPES = {
    **{f"{n}-{dtype}": addends(n, dtype) for dtype in REALS for n in (10, 1000, 10**5, 2**24)},
    **{
        f"{x}-{dtype}": addends(2**24, dtype, 0, SUM_VIEWS[x]) for dtype in REALS for x in SUM_VIEWS
    },
    "100000-arrays": addends(10**6, "float64", 0, lambda values: list(values.reshape(-1, 10))),
}
WIDE_SUMS = {
    f"{count}-{dtype}-wide{spread}": addends(count, dtype, spread)
    for dtype, spread in SPREADS
    for count in (1000, 10**5, 2**24)
}
# The orders of one run of NVIDIA's UnifiedMemoryStreams sample: 139 MB of float64.
ORDERS = [569, 904, 529, 600, 975, 995, 576, 700, 716, 358, 941, 403, 97, 451, 789, 810, 807, 756]
ORDERS += [509, 252, 515, 676, 948, 944, 974, 513, 207, 509, 344, 198, 223, 382, 980, 519, 92, 677]
ORDERS += [769, 199, 845, 844]
LAYOUTS = [(dtype, layout) for dtype in REALS for layout in "CF"]
PRODUCTS: Inputs = {"-".join(each): partial(products, ORDERS, *each) for each in LAYOUTS}
MATRICES = [(4, 4), (64, 64), (300, 300), (3000, 3000), (10**6, 1), (10**6, 3), (10**5, 12)]
MATRICES += [(10**5, 50), (1, 10**6), (3, 10**6), (12, 10**5), (50, 10**5)]
PRODUCT_SHAPES: Inputs = {
    **{"{}x{}-{}-{}".format(*s, *x): partial(product, s, *x) for s in MATRICES for x in LAYOUTS},
    **{
        f"steps{down:+}{across:+}-{dtype}": partial(
            product, (2000, 2000), dtype, "C", (down, across)
        )
        for down, across in [(1, 2), (2, 1), (-1, -1)]
        for dtype in REALS
    },
    "40-of-16": partial(products, [16] * 40, "float64"),
    "100000-of-4": partial(products, [4] * 100_000, "float64"),
}
SPECKLED = [(1, 256, 8), (1, 256, 1), (1, 512, 1), (1, 2048, 1), (1, 4096, 8), (4, 2048, 2)]
PLACED: dict[str, Inputs] = {  # from too small for a GPU to large enough
    "sum": {f"2^{power}": addends(2**power, "float32") for power in (10, 16, 20, 23, 26)},
    "gemv": {
        f"{count}-of-{n}": partial(products, [n] * count, "float64")
        for count, n in [(1, 64), (1, 4000), (40, 128), (40, 700), (400, 200)]
    },
    "label": {
        f"{count}-of-{side}-g{grain}": plain(stack, count, noise, side, 0.5, grain, ndim=2)
        for count, side, grain in [*SPECKLED, (64, 512, 8), (64, 512, 1)]
    },
}


def flat(where: np.ndarray) -> Input:
    """One plateau, with a marker at its first and its last pixel."""
    markers = np.zeros(where.shape, np.int32)
    markers.flat[np.flatnonzero(where)[[0, -1]]] = 1, 2
    return Input(np.zeros(where.shape, np.float32), {"mask": where > 0}, operands=(markers,))


def pits(side: int) -> Input:
    """Every other pixel is a minimum, and one in a thousand is a marker."""
    heights = checkerboard((side, side)) + np.random.default_rng(0).random((side, side), np.float32)
    markers = noise((side, side), 1e-3) * all_different((side, side))
    return Input(heights, {"connectivity": 1}, operands=(markers,))


SLOW_FLOODS: Inputs = {
    f"{name}-{side}": partial(make, side)
    for name, make in [
        ("plateau", lambda side: flat(np.ones((side, side)))),
        ("corridor", lambda side: flat(snake(side))),
        ("pits", pits),
    ]
    for side in (512, 1024, 2048)
}

INPUTS: Inputs = {
    **MASKS,
    **{name: plain(make) for name, make in SMALL.items()},
    **(UNUSUAL | REAL_MASKS | REAL_CLASS_MAPS | REAL_VOLUMES | NPP_SAMPLES),
    **(SUMS | SUM_SHAPES | WIDE_SUMS | PRODUCTS | PRODUCT_SHAPES),
    **{name: make for named in PLACED.values() for name, make in named.items()},
    "2^30-float32": addends(2**25, "float32", view=lambda values: np.tile(values, 32)),
    **growing(1),
    **growing(10),
    **SLOW_FLOODS,
    "thick-2k": plain(blobs, SQUARE, 64),
    "thick-8k": plain(blobs, LARGE, 128),
    "sparse-2k": plain(lambda: 1 - noise(SQUARE, 1e-5)),
    "sparse-8k": plain(lambda: 1 - noise(LARGE, 1e-5)),
    "classes-2k": plain(classes, SQUARE),
    "classes-4k": plain(classes, (4096, 4096)),
    "classes-8k": plain(classes, LARGE),
    "blobs-4k": plain(blobs, (4096, 4096)),
    "specks-4k": plain(noise, (4096, 4096), 0.1),
    "bytes-4k": plain(lambda: np.random.default_rng(0).integers(0, 256, (4096, 4096), np.uint8)),
    "all-different-4k": plain(all_different, (4096, 4096)),
    "blobs-1024^3": plain(lambda: np.tile(periodic_block(), (8, 2, 2))),
    "tiled-4k": plain(lambda: np.tile(blobs(SQUARE), (2, 2))),
}
