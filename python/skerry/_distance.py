"""distance, expand and watershed."""

from collections.abc import Sequence
from typing import Any, Unpack

from ._arrays import Array
from ._label import ForegroundOptions
from ._native import run


def distance(
    image: Any,
    *,
    spacing: float | Sequence[float] | None = None,
    squared: bool = False,
    signed: bool = False,
    border: bool = False,
    indices: bool = False,
    dtype: Any = None,
    out: Any = None,
    stream: object = None,
    **options: Unpack[ForegroundOptions],
) -> Any:
    """The exact Euclidean distance from each foreground pixel to the nearest of another value.

    It is 0 on the background, and infinite where there is no such pixel. `dtype` is float32 by
    default, or float64; `squared` distances may be integers too. `signed` gives the background the
    negative of its distance to the foreground. `border` counts the outside as background.

    `indices=True` returns the pair (distances, nearest), where `nearest[axis]` holds that pixel's
    coordinates: the earliest in C order on a tie, and -1 if there is none in the image.

    >>> distance([[0, 1, 1, 1, 2, 2]]).tolist()
    [[0.0, 1.0, 2.0, 1.0, 1.0, 2.0]]
    """
    settings = dict(options, spacing=spacing, squared=squared, signed=signed, border=border)
    results = run(stream, "distance", settings, dtype, image, out, ... if indices else None)
    return results if indices else results[0]


def expand(
    labels: Any,
    distance: float,
    spacing: float | Sequence[float] | None = None,
    *,
    border: bool = False,
    out: Any = None,
    stream: object = None,
    **options: Unpack[ForegroundOptions],
) -> Array:
    """Gives each background pixel within `distance` the value of the nearest foreground pixel.

    On a tie that is the earliest in C order. A negative distance shrinks: a pixel stays if it is
    farther than that from any other value, and with `border` from the outside too. On a mask these
    are dilation and erosion by a ball. The result has the input's type.

    >>> expand([7, 0, 0, 0, 0, 0, 3], 2).tolist()
    [7, 7, 7, 0, 3, 3, 3]
    """
    if distance is None:
        raise TypeError("distance must be a number")
    settings = dict(options, distance=distance, spacing=spacing, border=border)
    return run(stream, "expand", settings, None, labels, out)[0]


def watershed(
    heights: Any,
    markers: Any = None,
    mask: Any = None,
    connectivity: int | None = None,
    prominence: float = 0,
    *,
    wrap: int | Sequence[int] | None = None,
    ndim: int | None = None,
    dtype: Any = None,
    out: Any = None,
    device: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> Array:
    """Gives each pixel of the mask the value of a marker that reaches it over the lowest pass.

    A plateau is shared by distance within it. NaN, and pixels that no marker reaches, get 0. The
    result has the markers' type. Without markers, every minimum that is deeper than `prominence`
    is one, and the regions are numbered as in `label`. By default all neighbours connect.

    >>> watershed([0, 1, 1, 1, 1, 1, 1, 0]).tolist()
    [1, 1, 1, 1, 2, 2, 2, 2]
    """
    settings = {
        "connectivity": connectivity,
        "prominence": prominence,
        "wrap": wrap,
        "ndim": ndim,
        "device": device,
        "threads": threads,
    }
    return run(stream, "watershed", settings, dtype, heights, out, markers, mask)[0]
