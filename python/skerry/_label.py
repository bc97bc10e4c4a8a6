"""label, measure, clean and compress."""

import sys
from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, cast

from numpy import ndarray

from . import _native
from ._adapt import adapt, is_foreign
from ._batch import Batch
from ._frameworks import Array, Tensors, framework_of, type_name
from ._table import Table


class Options(TypedDict, total=False):
    """The options of `label`, `measure` and `clean`. None means the default.

    connectivity: 4 or 8 in 2D; 6, 18 or 26 in 3D; or scikit-image's 1, 2, 3. Default: all.
    binary: True makes all values but the background count as one.
    threshold: the foreground is `value > threshold`. Implies binary.
    invert: swaps foreground and background. Implies binary.
    background: a value, or "none" to label every pixel. Default: 0.
    ndim: the axes of one image; earlier axes index a batch. Default: all.
    wrap: the periodic axes of an image.
    min_size: drops components of fewer pixels.
    largest: keeps this many components of each value.
    device: "auto", "cpu", "cuda", "cuda:1", or a list such as "cpu,cuda:0".
    threads: CPU threads. Default: the cores that this process may use.
    """

    connectivity: int | None
    binary: bool | None
    threshold: float | None
    invert: bool | None
    background: float | Literal["none"] | None
    ndim: int | None
    wrap: int | Sequence[int] | None
    min_size: int | None
    largest: int | None
    device: str | None
    threads: int | None


class Labelled(tuple[Array, Any]):
    """The pair (labels, count), which also has them, and `table`, as attributes."""

    table: dict[str, Array] | None = None

    @property
    def labels(self) -> Array:
        return self[0]

    @property
    def count(self) -> Any:
        return self[1]


def _number(
    function: Any, batch: Batch, out: Any, dtype: Any, options: Options, extra: object
) -> Labelled:
    """Runs a native function that writes labels and counts."""
    name = "int32" if dtype is None else type_name(dtype)
    if name not in ("int32", "uint32", "uint16", "int64"):
        raise TypeError(f"dtype must be int32, uint32, uint16 or int64, not {name}")
    outputs = batch.outputs(out, name)
    described = batch.describe(outputs, "out")
    if dtype is not None and outputs and type_name(outputs[0].dtype) != name:
        raise TypeError(f"dtype is {name}, but out is {outputs[0].dtype}")
    counts = batch.counts(options.get("ndim"))
    room = None if counts is None else [batch.framework.describe(counts, "count")]
    count = function(batch.described, described, room, options, batch.gpu, extra)
    return Labelled((outputs if batch.is_list else outputs[0], count if counts is None else counts))


def _label_one(framework: Tensors, image: Array, out: Any, options: Options) -> Labelled:
    """The quick way for one PyTorch or CuPy array."""
    source, gpu = framework.describe(image, "image"), framework.gpu(image)
    if out is None:
        out, target = framework.new_labels(image, source)
    else:
        target = framework.describe(out, "out")
    if gpu is None:
        return Labelled((out, _native.label([source], [target], None, options, None, None)))
    count, room = framework.new_count(image, source)
    _native.label([source], [target], [room], options, gpu, None)
    return Labelled((out, count))


def label(
    image: Any,
    *,
    out: Any = None,
    dtype: Any = None,
    stream: object = None,
    measure: bool = False,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    **options: Unpack[Options],
) -> Labelled:
    """Numbers the connected components of an image 1..N, in the order of their first pixels.

    `image` is a NumPy, PyTorch, CuPy or JAX array, or a list of them. The labels are the same kind
    of array, on the same device: int32, unless `dtype` or `out` is uint16, uint32 or int64. On a
    GPU the work is queued on `stream`, or the current one, and the count is an array there.
    `measure=True` also fills the result's `table`, as `measure` does. See `Options` for the rest.

    >>> labels, count = label([[1, 1, 0], [0, 0, 2], [1, 0, 2]])
    >>> labels.tolist(), count
    ([[1, 1, 0], [0, 0, 2], [3, 0, 2]], 3)
    """
    if dtype is stream is intensity is spacing is None and not (measure or moments):
        # The usual calls, kept short: on a small image, most of the time is spent in Python.
        kind = type(image)
        if kind is ndarray or kind is list:
            if pair := _native.label_ndarrays(image, out, options):
                return Labelled(pair)
        elif (out is None or type(out) is kind) and "ndim" not in options:
            framework = framework_of(kind)
            if isinstance(framework, Tensors):
                return _label_one(framework, image, out, options)
    if stream is not None or is_foreign(image):
        extras = {
            "measure": measure,
            "intensity": intensity,
            "spacing": spacing,
            "moments": moments,
        }
        return cast(
            Labelled, adapt(label, image, stream, out=out, dtype=dtype, **extras, **options)
        )
    batch = Batch(image)
    if not measure:
        if moments or intensity is not None or spacing is not None:
            raise ValueError("intensity, spacing and moments need measure=True")
        return _number(_native.label, batch, out, dtype, options, None)
    table = Table(batch, options.get("ndim"), intensity, spacing, moments, connected=True)
    result = _number(_native.measure, batch, out, dtype, options, (table.reserve, *table.settings))
    result.table = table.columns()
    return result


def measure(
    image: Any,
    *,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    connected: bool = True,
    stream: object = None,
    **options: Unpack[Options],
) -> dict[str, Array]:
    """Labels and measures in one step, and returns a dict of columns with a row a component.

    The columns are those of scikit-image's `regionprops_table`, plus `value`, `num_pixels`,
    `touches_border` and, in a batch, `image`. `connected=False` gives one row for each value.

    >>> table = measure([[1, 1, 0], [0, 0, 2], [1, 0, 2]])
    >>> table["area"].tolist(), table["centroid-0"].tolist()
    ([2.0, 2.0, 1.0], [0.0, 1.5, 2.0])
    """
    if stream is not None or is_foreign(image):
        tabling = {
            "intensity": intensity,
            "spacing": spacing,
            "moments": moments,
            "connected": connected,
        }
        columns: dict[str, Array] = adapt(measure, image, stream, **tabling, **options)
        if not connected and (columns["label"].dtype, columns["value"].dtype) == (
            "int32",
            "uint32",
        ):
            columns["label"] = columns["label"].view("uint32")  # JAX has narrowed it
        return columns
    batch = Batch(image)
    table = Table(batch, options.get("ndim"), intensity, spacing, moments, connected)
    _native.measure(
        batch.described, None, None, options, batch.gpu, (table.reserve, *table.settings)
    )
    return table.columns()


def clean(
    image: Any,
    *,
    fill_holes: bool | int = False,
    out: Any = None,
    stream: object = None,
    **options: Unpack[Options],
) -> Array:
    """Drops the components that `min_size` and `largest` do not keep, and then fills holes.

    The result has the image's type and values; with `binary`, `threshold` or `invert` it is a bool
    mask. `fill_holes` is True, or the largest area to fill. A hole is a face-connected background
    region that reaches no border and touches only one value.

    >>> clean([[7, 7, 7, 0, 3], [7, 0, 7, 0, 0], [7, 7, 7, 0, 0]], min_size=2, fill_holes=True)[:2]
    array([[7, 7, 7, 0, 0],
           [7, 7, 7, 0, 0]])
    """
    if stream is not None or is_foreign(image):
        return adapt(clean, image, stream, fill_holes=fill_holes, out=out, **options)
    batch = Batch(image)
    is_mask = options.get("binary") or options.get("invert") or options.get("threshold") is not None
    outputs = batch.outputs(out, "bool" if is_mask else batch.first.dtype)
    is_flag = fill_holes is None or type(fill_holes).__name__ in ("bool", "bool_")
    limit = sys.maxsize * bool(fill_holes) if is_flag else fill_holes
    _native.clean(batch.described, batch.describe(outputs, "out"), None, options, batch.gpu, limit)
    return outputs if batch.is_list else outputs[0]


def compress(
    labels: Any,
    *,
    out: Any = None,
    dtype: Any = None,
    ndim: int | None = None,
    device: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> Labelled:
    """Renumbers integer labels to 1..N in order of first appearance. 0 stays 0.

    The arguments and the result are as for `label`. `out` may be `labels` itself.

    >>> labels, count = compress([90, 0, 7, 90])
    >>> labels.tolist(), count
    ([1, 0, 2, 1], 2)
    """
    options: Options = {"ndim": ndim, "device": device, "threads": threads}
    if stream is not None or is_foreign(labels):
        result: Labelled = adapt(compress, labels, stream, out=out, dtype=dtype, **options)
        return result
    batch = Batch(labels)
    whole = ndim is None and out is None and not batch.is_list
    if whole and not 1 <= batch.first.ndim <= 3 and hasattr(batch.first, "reshape"):
        flat = _number(_native.compress, Batch(batch.first.reshape(-1)), None, dtype, options, None)
        return Labelled((flat.labels.reshape(batch.first.shape), flat.count))
    return _number(_native.compress, batch, out, dtype, options, None)
