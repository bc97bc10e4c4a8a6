"""The columns of a table: allocated once the library knows the number of rows."""

from collections.abc import Callable, Sequence
from functools import cache
from numbers import Real
from operator import itemgetter
from typing import Any, NamedTuple

from ._batch import Batch
from ._frameworks import Array, _type_code, type_name


def _read_spacing(spacing: float | Sequence[float] | None, axes: int) -> list[float]:
    if spacing is None:
        return [1, 1, 1]
    sizes = [spacing] * axes if isinstance(spacing, Real | float | int) else list(spacing)
    if len(sizes) != axes or not all(size > 0 for size in sizes):
        raise ValueError(f"spacing must be one positive number, or {axes}, not {spacing!r}")
    return [*map(float, sizes), 1, 1][:3]


class _Layout(NamedTuple):
    """Columns are allocated as whole numbers, then reals, then `value` and `touches_border`."""

    wholes: int
    reals: int
    as_fields: Callable[[Sequence[int]], Sequence[int]]  # of skerry_table; the last for "none"
    names: list[str]
    as_named: Callable[[Sequence[Array]], Sequence[Array]]


@cache
def _lay_out(is_batch: bool, axes: int, has_intensity: bool, moments: bool) -> _Layout:
    box, centroid = [f"bbox-{i}" for i in range(6)], [f"centroid-{i}" for i in range(3)]
    shades = ["intensity_mean", "intensity_min", "intensity_max"]
    shapes = ["axis_major_length", "axis_minor_length", "orientation", "eccentricity"]
    fields = ["image", "label", "value", "num_pixels", "area", *box, *centroid, "touches_border"]
    fields += shades + shapes

    numbers, box = ["image"] * is_batch + ["label"], box[: 2 * axes]
    reals = centroid[:axes] + shades * has_intensity + shapes[: 4 if axes == 2 else 2] * moments
    names = [*numbers, "area", *box, *reals, "value", "num_pixels", "touches_border"]
    wholes = [*numbers, "num_pixels", *box]
    allocated = [*wholes, "area", *reals, "value", "touches_border"]
    as_fields = itemgetter(*(allocated.index(name) if name in names else -1 for name in fields))
    as_named = itemgetter(*map(allocated.index, names))
    return _Layout(len(wholes), 1 + len(reals), as_fields, names, as_named)


class Table:
    """Columns of one type share an allocation, which matters on a GPU."""

    def __init__(
        self,
        batch: Batch,
        ndim: object,
        intensity: Any,
        spacing: float | Sequence[float] | None,
        moments: bool,
        connected: bool,
    ) -> None:
        axes = batch.image_axes(ndim)
        is_batch = batch.is_list or axes < batch.first.ndim
        self.layout = _lay_out(is_batch, axes, intensity is not None, bool(moments))
        self.batch = batch
        self.has_wide_labels = not connected and type_name(batch.first.dtype) == "uint64"
        self.blocks: Sequence[Array] = ()
        self.intensities: list[Array] = []
        described = None
        if intensity is not None:
            self.intensities, described = batch.describe_input(intensity, "intensity")
        self.settings = described, _read_spacing(spacing, axes), moments, not connected

    def reserve(self, rows: int) -> list[tuple[str, int, int]]:
        framework, like, layout = self.batch.framework, self.batch.first, self.layout
        wholes, _ = framework.empty_rows(layout.wholes, rows, "int64", like)
        reals, _ = framework.empty_rows(layout.reals, rows, "float64", like)
        value = framework.empty((rows,), like.dtype, like)
        border = framework.empty((rows,), "bool", like)
        self.blocks = wholes, reals, value, border
        address = framework.address
        if self.has_wide_labels:
            self.labels = framework.empty((rows,), "uint64", like)
        return [(n, _type_code(c.dtype, n), address(c)) for n, c in self.columns().items()]

    def columns(self) -> dict[str, Array]:
        wholes, reals, value, border = self.blocks
        columns = self.layout.as_named((*wholes, *reals, value, border))
        table = dict(zip(self.layout.names, columns, strict=True))
        return table | {"label": self.labels} if self.has_wide_labels else table
