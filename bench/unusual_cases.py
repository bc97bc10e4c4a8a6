"""Generated inputs of the kinds that nobody tunes to: odd shapes, layouts, types and patterns."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import cases
import numpy as np
from cases import Shape

SQUARE, CUBE = (2048, 2048), (160, 160, 160)

# Where site percolation sets in, so that components are at their most tangled.
PERCOLATION = {4: 0.593, 8: 0.407, 6: 0.312, 18: 0.137, 26: 0.098}


@dataclass(frozen=True)
class Case:
    """An input, and the options of `skerry.label` that go with it."""

    dense: np.ndarray | list[np.ndarray]
    """C-contiguous, so that it can be copied to a GPU before `view` is taken."""
    options: dict[str, Any] = field(default_factory=dict)
    view: Callable[[Any], Any] = lambda array: array

    @property
    def image(self) -> Any:
        return self.view(self.dense)


Cases = dict[str, Callable[[], Case]]


def checkerboard(shape: Shape) -> np.ndarray:
    return np.asarray(sum(np.indices(shape, np.uint16, sparse=True)) % 2, np.uint8)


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


def all_different(shape: Shape) -> np.ndarray:
    values = np.random.default_rng(0).permutation(int(np.prod(shape))) + 1
    return values.astype(np.int32).reshape(shape)


@cache
def smooth(shape: Shape) -> np.ndarray:
    """The field that `cases.blobs` cuts at 0.5."""
    return cases.field(shape, 8 if len(shape) == 2 else 3, 0)


def blobs(shape: Shape) -> np.ndarray:
    return (smooth(shape) > 0.5).astype(np.uint8)


def mask(image: np.ndarray | list[np.ndarray], **options: Any) -> Case:
    return Case(image, {"binary": True, **options})


def noisy(shape: Shape, density: float = 0.5, **options: Any) -> Case:
    return mask(cases.noise(shape, density), **options)


def streaky(shape: Shape) -> Case:
    """Blobs that are drawn out along the longest axis, so that neighbouring rows are alike."""
    return mask(cases.blobs(shape, 8))


def viewed(shape: Shape, view: Callable[[Any], Any]) -> Case:
    return replace(mask(blobs(shape)), view=view)


def one_channel() -> Case:
    return replace(mask(np.stack([blobs(SQUARE)] * 3, -1)), view=lambda array: array[..., 1])


def typed(dtype: str) -> Case:
    """A class map with background, labelled by value."""
    values = np.clip(smooth(SQUARE) * 2, 0, 5).astype(np.uint8)
    return Case(values.astype(dtype), {"binary": dtype == "bool"})


def thresholded(dtype: str) -> Case:
    return Case(smooth(SQUARE).astype(dtype), {"threshold": 0.5})


def huge_among_small() -> Case:
    small = list(cases.noise((1000, 32, 32), 0.5, 1))
    return mask([*small[:500], blobs((4096, 4096)), *small[500:]])


EXTREME_SHAPES: dict[str, Shape] = {
    "1x1e7": (1, 10**7),
    "1e7x1": (10**7, 1),
    "3x3e6": (3, 10**7 // 3),
    "3e6x3": (10**7 // 3, 3),
    "3x3x1e6": (3, 3, 10**6),
    "3x1e6x3": (3, 10**6, 3),
    "1e6x3x3": (10**6, 3, 3),
}
NARROW_SHAPES: dict[str, Shape] = {
    f"width-{width}": (4_000_000 // width, width) for width in (2, 5, 8, 16, 31, 33, 64, 65, 100)
}
SHAPES: Cases = {
    f"{name}-{content}": partial(make, shape)
    for name, shape in (EXTREME_SHAPES | NARROW_SHAPES).items()
    for content, make in (("noise", noisy), ("blobs", streaky))
}
LAYOUTS: Cases = {
    "fortran-2d": lambda: viewed(SQUARE, lambda array: array.T),
    "fortran-3d": lambda: viewed(CUBE, lambda array: array.T),
    "swapped-3d": lambda: viewed(CUBE, lambda array: array.swapaxes(1, 2)),
    "cropped-2d": lambda: viewed(SQUARE, lambda array: array[3:-5, 7:-9]),
    "cropped-3d": lambda: viewed(CUBE, lambda array: array[3:-5, 7:-9, 1:-2]),
    "stepped-2d": lambda: viewed(SQUARE, lambda array: array[::2, ::2]),
    "stepped-3d": lambda: viewed(CUBE, lambda array: array[::2, ::2, ::2]),
    "reversed-2d": lambda: viewed(SQUARE, lambda array: array[::-1, ::-1]),
    "one-channel": one_channel,
    "fortran-int32": lambda: replace(typed("int32"), view=lambda array: array.T),
    "fortran-float32": lambda: replace(thresholded("float32"), view=lambda array: array.T),
}
FLOATS = ["float16", "float32", "float64"]
INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("u", "")]
TYPES: Cases = {
    **{f"values-{dtype}": partial(typed, dtype) for dtype in ["bool", *INTEGERS, *FLOATS]},
    **{f"threshold-{dtype}": partial(thresholded, dtype) for dtype in FLOATS},
}
PATTERNS: Cases = {
    "checkerboard-4": lambda: mask(checkerboard(SQUARE), connectivity=4),
    "checkerboard-8": lambda: mask(checkerboard(SQUARE)),
    "checkerboard-6": lambda: mask(checkerboard(CUBE), connectivity=6),
    "checkerboard-26": lambda: mask(checkerboard(CUBE)),
    "checkerboard-values": lambda: Case(checkerboard(SQUARE) + 1),
    "spiral": lambda: mask(spiral(SQUARE[0])),
    "empty": lambda: mask(np.zeros(SQUARE, np.uint8)),
    "full": lambda: mask(np.ones(SQUARE, np.uint8)),
    **{
        f"percolation-{n}": partial(noisy, SQUARE if n in (4, 8) else CUBE, density, connectivity=n)
        for n, density in PERCOLATION.items()
    },
    "all-different-2d": lambda: Case(all_different(SQUARE)),
    "all-different-3d": lambda: Case(all_different(CUBE)),
}
BATCHES: Cases = {
    "tiny-array": lambda: noisy((100_000, 8, 8), ndim=2),
    "tiny-list": lambda: mask(list(cases.noise((100_000, 8, 8), 0.5))),
    "huge-among-small": huge_among_small,
}
UNUSUAL = SHAPES | LAYOUTS | TYPES | PATTERNS | BATCHES
