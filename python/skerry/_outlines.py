"""outlines and rle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from typing import Any, Literal, Unpack

import numpy as np

from ._arrays import Array, shape_of
from ._channels import with_channels
from ._device_array import to_host
from ._label import Options, label
from ._label import measure as measure_rows
from ._native import is_list, run
from ._streams import following


def _cut(items: Any, offsets: Sequence[int]) -> list[Any]:
    return [items[first:end] for first, end in pairwise(offsets)]


def _as_json(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


@dataclass(frozen=True, eq=False)
class Outlines:
    """Objects as GeoArrow's multipolygons, in arrays on the image's device.

    `points` is (x, y) pairs of int32. `ring_offsets` cuts them into closed rings, `polygon_offsets`
    those into an outer ring and its holes, `object_offsets` the polygons into objects, and
    `image_offsets` the objects into the images of a batch. `len()` counts the objects.
    """

    points: Array
    ring_offsets: Array
    polygon_offsets: Array
    object_offsets: Array
    image_offsets: Array
    table: dict[str, Array] | None
    through: str
    _stream: object = None

    def __len__(self) -> int:
        return int(self.object_offsets.shape[0]) - 1

    def __repr__(self) -> str:
        return f"<Outlines of {len(self)} objects, with {self.points.shape[0]} points>"

    def _on_host(self, *arrays: Array) -> list[Array]:
        with following(self._stream, self.points, ()):
            return [to_host(array) for array in arrays]

    def _polygons(self, method: str) -> list[Array]:
        if self.through != "corners":
            raise ValueError(f"{method} needs through='corners': a ring of centres may be a point")
        levels = self.points, self.ring_offsets, self.polygon_offsets, self.object_offsets
        return self._on_host(*levels)

    def to_shapely(self) -> Array:
        """A NumPy array with a shapely MultiPolygon for each object."""
        points, *offsets = self._polygons("to_shapely")
        if not len(self):
            return np.empty(0, object)
        shapely = import_module("shapely")
        kind = shapely.GeometryType.MULTIPOLYGON
        return shapely.from_ragged_array(kind, points.astype(float), offsets)

    def _properties(self) -> dict[str, Array]:
        if self.table is not None:
            return dict(zip(self.table, self._on_host(*self.table.values()), strict=True))
        (firsts,) = self._on_host(self.image_offsets)
        images = np.repeat(np.arange(len(firsts) - 1), np.diff(firsts))
        labels = {"label": np.arange(len(self)) - firsts[images] + 1}
        return labels if len(firsts) == 2 else {"image": images, **labels}

    def to_geojson(self) -> dict[str, Any]:
        """A FeatureCollection for `json.dump`, with the table's columns as properties."""
        nested, *levels = (level.tolist() for level in self._polygons("to_geojson"))
        for offsets in levels:
            nested = _cut(nested, offsets)
        columns = {name: column.tolist() for name, column in self._properties().items()}
        features = [
            {
                "type": "Feature",
                "geometry": {"type": "MultiPolygon", "coordinates": polygons},
                "properties": {name: _as_json(cells[row]) for name, cells in columns.items()},
            }
            for row, polygons in enumerate(nested)
        ]
        return {"type": "FeatureCollection", "features": features}

    def to_opencv(self) -> list[Array]:
        """Every ring as OpenCV has a contour: an int32 array of shape (n, 1, 2), and not closed."""
        points, offsets = self._on_host(self.points, self.ring_offsets)
        points = points.reshape(-1, 1, 2)
        return [points[first : end - 1] for first, end in pairwise(offsets.tolist())]


def outlines(
    image: Any,
    *,
    through: Literal["corners", "centres"] = "corners",
    connected: bool = True,
    split: bool | float = False,
    fill_holes: bool | int = False,
    measure: bool = False,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    columns: str | Sequence[str] | None = None,
    stream: object = None,
    **options: Unpack[Options],
) -> Outlines:
    """Outlines the components of a 2D image, with their holes. Object n is label n + 1 of `label`.

    Through "corners", rings follow the pixels' edges: they are valid polygons with exactly their
    objects' areas. Through "centres", they have the points of OpenCV's `findContours`. Points are
    in pixels whatever the spacing.

    `connected=False` gives an object for each value, and `measure=True` also fills the result's
    `table`. Those and the other arguments are as for `label` and `measure`.

    >>> outlines([[0, 1, 1], [0, 1, 1]]).points.tolist()
    [[1, 0], [3, 0], [3, 2], [1, 2], [1, 0]]
    """
    settings: dict[str, Any] = dict(options, split=split, fill_holes=fill_holes, spacing=spacing)
    extras: dict[str, Any] = {"intensity": intensity, "moments": moments, "columns": columns}
    table = None
    if not measure and (moments or columns is not None):
        raise ValueError("columns and moments need measure=True")
    if measure and connected and split is not False:  # which is too slow to do twice
        labelled = label(image, measure=True, stream=stream, **settings, **extras)
        image, table = labelled.labels, labelled.table
        shared = "connectivity", "wrap", "ndim", "device", "threads"
        settings = {name: settings.get(name) for name in shared}
    elif measure:
        table = measure_rows(image, connected=connected, stream=stream, **settings, **extras)
    if measure and not settings.get("keep"):
        intensity = settings["spacing"] = None
    intensity = with_channels(intensity, settings, stream)
    settings.update(through=through, connected=connected)
    (levels,) = run(stream, "outlines", settings, None, image, None, intensity)
    return Outlines(**levels, table=table, through=through, _stream=stream)


def rle(
    masks: Any,
    instances: bool = False,
    *,
    threshold: float | None = None,
    device: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> Any:
    """COCO's run-length code of a mask, with pycocotools' bytes, or a list of them for a batch.

    The last two axes are a mask's, and any before them index a batch. All values but 0 are in the
    mask, or those above `threshold`. With `instances`, an image gives a list with a code for each
    value but 0, in rising order. From a GPU, only the ends of the runs are copied.

    >>> rle([[0, 1, 1], [0, 1, 0]])
    {'size': [2, 3], 'counts': b'231'}
    """
    where = {"ndim": 2, "device": device, "threads": threads}
    settings = {"instances": instances, "threshold": threshold, **where}
    (levels,) = run(stream, "rle", settings, None, masks)
    text, *offsets = levels.values()
    code_offsets, image_offsets = (memoryview(level).cast("q") for level in offsets)
    codes = _cut(text, code_offsets)
    shapes = [shape_of(mask) for mask in (masks if is_list(masks) else [masks])]
    sizes = [shape[-2:] for shape in shapes for _ in range(math.prod(shape[:-2]))]
    images = [
        [{"size": list(size), "counts": code} for code in own]
        for size, own in zip(sizes, _cut(codes, image_offsets), strict=True)
    ]
    results = images if instances else [only for (only,) in images]
    return results if is_list(masks) or len(shapes[0]) > 2 else results[0]
