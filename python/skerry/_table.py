"""The columns of a table: allocated once the library knows the number of rows."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from ._batch import Batch
from ._frameworks import Array


def _read_spacing(spacing: float | Sequence[float] | None, axes: int) -> list[float]:
    if spacing is None:
        return [1, 1, 1]
    sizes = [spacing] * axes if isinstance(spacing, Real | float | int) else list(spacing)
    if len(sizes) != axes or not all(size > 0 for size in sizes):
        raise ValueError(f"spacing must be one positive number, or {axes}, not {spacing!r}")
    return [*map(float, sizes), 1, 1][:3]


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
        shapes = ["axis_major_length", "axis_minor_length", "orientation", "eccentricity"]
        shades = ["intensity_mean", "intensity_min", "intensity_max"]
        # The columns of skerry_table in its order, with None for those that are left out.
        self.wholes = [
            "image" if batch.is_list or axes < batch.first.ndim else None,
            "label",
            "num_pixels",
            *(f"bbox-{i}" if i < 2 * axes else None for i in range(6)),
        ]
        self.reals = [
            "area",
            *(f"centroid-{i}" if i < axes else None for i in range(3)),
            *(name if intensity is not None else None for name in shades),
            *(name if moments and (i < 2 or axes == 2) else None for i, name in enumerate(shapes)),
        ]
        self.batch = batch
        self.blocks: list[Array] = []
        self.intensities: list[Array] = []
        described = None
        if intensity is not None:
            self.intensities, described = batch.describe_input(intensity, "intensity")
        self.settings = described, _read_spacing(spacing, axes), moments, not connected

    def _allocate(self, shape: tuple[int, ...], dtype: Any) -> int:
        self.blocks.append(self.batch.framework.empty(shape, dtype, self.batch.first))
        return self.batch.framework.address(self.blocks[-1])

    def _allocate_columns(self, names: list[str | None], rows: int, dtype: str) -> list[int]:
        count = len(names) - names.count(None)
        block, starts = self.batch.framework.empty_rows(count, rows, dtype, self.batch.first)
        self.blocks.append(block)
        addresses = iter(starts)
        return [next(addresses) if name else 0 for name in names]

    def reserve(self, rows: int) -> list[int]:
        image, label, pixels, *box = self._allocate_columns(self.wholes, rows, "int64")
        area, z, y, x, *rest = self._allocate_columns(self.reals, rows, "float64")
        value = self._allocate((rows,), self.batch.first.dtype)
        border = self._allocate((rows,), "bool")
        return [image, label, value, pixels, area, *box, z, y, x, border, *rest]

    def columns(self) -> dict[str, Array]:
        wholes, reals, value, border = self.blocks
        found = dict(zip(filter(None, self.wholes), wholes, strict=True))
        found.update(zip(filter(None, self.reals), reals, strict=True))
        leading: dict[str, Array] = {
            name: found.pop(name) for name in ("image", "label", "area") if name in found
        }
        pixels = found.pop("num_pixels")
        return {**leading, **found, "value": value, "num_pixels": pixels, "touches_border": border}
