"""label, measure, sizes, clean and compress."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from ._arrays import Array, coerce, is_whole_array
from ._channels import with_channels
from ._native import is_list, run
from ._streams import following


class ForegroundOptions(TypedDict, total=False):
    """The options of every call that takes a mask. None means the default.

    binary: True makes all values but the background count as one.
    threshold: the foreground is `value > threshold`. Implies binary.
    invert: swaps foreground and background. Implies binary.
    background: a value, or "none" to label every pixel. Default: 0.
    ndim: the axes of one image; earlier axes index a batch. Default: all.
    wrap: the periodic axes of an image.
    device: "auto", "cpu", "cuda", "cuda:1", or a list such as "cpu,cuda:0".
    threads: CPU threads. Default: the cores that this process may use.
    """

    binary: bool | None
    threshold: float | None
    invert: bool | None
    background: float | Literal["none"] | None
    ndim: int | None
    wrap: int | Sequence[int] | None
    device: str | None
    threads: int | None


class Options(ForegroundOptions, total=False):
    """The options of `label`, `measure` and `clean`: those of `ForegroundOptions`, and these.

    connectivity: 4 or 8 in 2D; 6, 18 or 26 in 3D; or scikit-image's 1, 2, 3. Default: all.
    min_size: drops components of fewer pixels.
    keep: keeps the components whose columns have these values, or lie in these inclusive ranges,
        as in {"area": (50, None), "touches_border": False}. It acts before `largest`.
    largest: keeps this many components of each value.
    values: the classes that filters and hole filling act on. Default: all.
    """

    connectivity: int | None
    min_size: int | None
    keep: dict[str, float | tuple[float | None, float | None]] | None
    largest: int | None
    values: Sequence[float] | None


def _as_text(columns: str | Sequence[str]) -> str:
    return columns if isinstance(columns, str) else ",".join(columns)


class Labelled(tuple[Array, Any]):
    """The pair (labels, count), which also has them, and `table`, as attributes."""

    table: dict[str, Array] | None = None

    @property
    def labels(self) -> Array:
        return self[0]

    @property
    def count(self) -> Any:
        return self[1]


def label(
    image: Any,
    *,
    out: Any = None,
    dtype: Any = None,
    stream: object = None,
    split: bool | float = False,
    fill_holes: bool | int = False,
    measure: bool = False,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    columns: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Labelled:
    """Numbers the connected components of an image 1..N, in the order of their first pixels.

    `image` is a NumPy, PyTorch, CuPy or JAX array, a Pillow image, or a list of them. The labels
    are the same kind of array, on the same device: int32, unless `dtype` or `out` is uint16, uint32
    or int64. On a GPU the work is queued on `stream`, or the current one, and so is the count.
    `measure=True` also fills the result's `table`, as `measure` does. See `Options` for the rest.

    `fill_holes` first fills holes, as `clean` does. `split=True` then cuts touching objects apart
    at their necks. A number instead says how much wider than its neck a piece must be, as a radius
    in the unit of `spacing`. Size filters come last.

    >>> labels, count = label([[1, 1, 0], [0, 0, 2], [1, 0, 2]])
    >>> labels.tolist(), count
    ([[1, 1, 0], [0, 0, 2], [3, 0, 2]], 3)
    """
    if not measure:
        if moments or columns is not None or (intensity is not None and "keep" not in options):
            raise ValueError("columns, intensity and moments need measure=True")
        if split is False and fill_holes is False and spacing is None and intensity is None:
            return Labelled(run(stream, "label", options, dtype, image, out))
        settings = dict(options, split=split, fill_holes=fill_holes, spacing=spacing)
        intensity = with_channels(intensity, settings, stream)
        return Labelled(run(stream, "label", settings, dtype, image, out, intensity))
    settings = dict(options, split=split, fill_holes=fill_holes, spacing=spacing, moments=moments)
    settings["columns"] = None if columns is None else _as_text(columns)
    intensity = with_channels(intensity, settings, stream)
    out = ... if out is None else out
    labels, count, table = run(stream, "measure", settings, dtype, image, out, intensity)
    result = Labelled((labels, count))
    result.table = table
    return result


def measure(
    image: Any,
    *,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    columns: str | Sequence[str] | None = None,
    connected: bool = True,
    split: bool | float = False,
    fill_holes: bool | int = False,
    stream: object = None,
    **options: Unpack[Options],
) -> dict[str, Array]:
    """Labels and measures in one step, and returns a dict of columns with a row a component.

    The columns are those of scikit-image's `regionprops_table`, plus `value`, `num_pixels`,
    `touches_border` and, in a batch, `image`. `connected=False` gives one row for each value.
    `split` and `fill_holes` are as in `label`.

    `columns` adds others by name, such as "perimeter", "solidity" or "intensity_median". An
    `intensity` with one more, last axis gives columns for each channel, and so does a dict of them.

    >>> table = measure([[1, 1, 0], [0, 0, 2], [1, 0, 2]])
    >>> table["area"].tolist(), table["centroid-0"].tolist()
    ([2.0, 2.0, 1.0], [0.0, 1.5, 2.0])
    """
    settings = dict(options, spacing=spacing, moments=moments, connected=connected)
    if split is not False or fill_holes is not False:
        settings.update(split=split, fill_holes=fill_holes)
    if columns is not None:
        settings["columns"] = _as_text(columns)
    if isinstance(intensity, Mapping):
        intensity = with_channels(intensity, settings, stream)
    table: dict[str, Array] = run(stream, "measure", settings, None, image, None, intensity)[0]
    return table


def sizes(
    image: Any,
    *,
    out: Any = None,
    dtype: Any = None,
    stream: object = None,
    split: bool | float = False,
    fill_holes: bool | int = False,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    **options: Unpack[Options],
) -> Array:
    """Gives each pixel the number of pixels in its component, and the background 0.

    The arguments are as for `label`.

    >>> sizes([1, 1, 0, 2, 1, 1, 1]).tolist()
    [2, 2, 0, 1, 3, 3, 3]
    """
    settings = dict(options, split=split, fill_holes=fill_holes, spacing=spacing)
    intensity = with_channels(intensity, settings, stream)
    return run(stream, "sizes", settings, dtype, image, out, intensity)[0]


def clean(
    image: Any,
    *,
    fill_holes: bool | int = False,
    joint: bool = False,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    out: Any = None,
    stream: object = None,
    **options: Unpack[Options],
) -> Array:
    """Drops the components that `min_size`, `keep` and `largest` do not keep, and then fills holes.

    The result has the image's type and values; with `binary`, `threshold` or `invert` it is a bool
    mask. `fill_holes` is True, or the largest area to fill. A hole is a face-connected background
    region that reaches no border and touches only one value. With `joint`, the classes connect as
    one for the filters, and keep their own values. `intensity` and `spacing` are for `keep`.

    >>> clean([[7, 7, 7, 0, 3], [7, 0, 7, 0, 0], [7, 7, 7, 0, 0]], min_size=2, fill_holes=True)[:2]
    array([[7, 7, 7, 0, 0],
           [7, 7, 7, 0, 0]])
    """
    settings = dict(options, fill_holes=fill_holes)
    if joint or spacing is not None or intensity is not None:
        settings.update(joint=joint, spacing=spacing)
        intensity = with_channels(intensity, settings, stream)
    return run(stream, "clean", settings, None, image, out, intensity)[0]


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
    options = {"ndim": ndim, "device": device, "threads": threads}
    if ndim is None and out is None and not is_list(labels):
        # Only the order of the elements matters, so one array may have any number of axes.
        if not hasattr(labels, "ndim") and not is_whole_array(labels):
            labels = coerce(labels, "image", False)
        if hasattr(labels, "reshape") and not 1 <= labels.ndim <= 3:
            with following(stream, labels, [labels]):
                flat, count = run(stream, "compress", options, dtype, labels.reshape(-1))
            return Labelled((flat.reshape(labels.shape), count))
    return Labelled(run(stream, "compress", options, dtype, labels, out))
