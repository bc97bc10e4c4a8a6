"""sum and gemv."""

from typing import Any, Unpack

from . import _native
from ._schedule import ScheduleOptions


def sum(arrays: Any, **options: Unpack[ScheduleOptions]) -> float:
    """The exact sum of a float32 or float64 array, or of a list of them, rounded once.

    It has the bits of `math.fsum` on any device. Where that raises, the result is an infinity or
    NaN, as in IEEE arithmetic. The arrays may be on the host and on any GPUs.

    >>> sum([1e100, 1.0, -1e100])
    1.0
    """
    total: float = _native.sum(arrays, options)
    return total


def gemv(
    matrices: Any, vectors: Any, *, out: Any = None, **options: Unpack[ScheduleOptions]
) -> Any:
    """`A @ x` for each matrix and vector of two lists, or for one of each.

    A product is float32 or float64, and its result is the same kind of array as its matrix, on the
    same device, unless `out` provides it. If everything is on one GPU, the work is one launch on
    the current stream, and the call does not wait.

    >>> gemv([[1.0, 2.0], [3.0, 4.0]], [1.0, 1.0]).tolist()
    [3.0, 7.0]
    """
    return _native.gemv(matrices, vectors, out, options)
