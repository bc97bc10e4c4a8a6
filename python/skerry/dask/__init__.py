"""Lazy labelling and measuring of Dask arrays, with the result of one call on the whole array."""

try:
    import dask.array as da
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("skerry.dask needs Dask: pip install 'skerry[dask]'") from missing

from collections.abc import Sequence
from typing import Any, Unpack

from dask.delayed import Delayed

from .._label import Labelled, Options
from ._graph import Graph
from ._job import make_job
from ._source import is_planned

__all__ = ["label", "measure"]


def _plan(
    image: Any,
    intensity: Any,
    options: dict[str, Any],
    label_type: Any,
    measured: bool,
    reread: bool,
) -> Graph:
    arrays = [da.asarray(array) for array in (image, intensity) if array is not None]
    for array in arrays:
        if not all(isinstance(length, int) for length in array.shape):
            raise ValueError(
                "the sizes of the chunks are unknown: call compute_chunk_sizes() first"
            )
        if array.shape != arrays[0].shape:
            raise ValueError("intensity does not have the shape of the input")
    chunks = arrays[0].chunks
    if is_planned(arrays[0]):  # computing one beside a delayed value goes wrong for empty chunks
        chunks = tuple(tuple(filter(None, lengths)) or (0,) for lengths in chunks)
    arrays = [array.rechunk(chunks) for array in arrays]
    job = make_job(arrays[0].shape, [a.dtype for a in arrays], options, label_type, measured)
    return Graph(job, arrays, reread)


def label(
    image: Any,
    *,
    dtype: Any = None,
    measure: bool = False,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    reread: bool = True,
    **options: Unpack[Options],
) -> Labelled:
    """Like `skerry.label`, for a Dask array of NumPy or CuPy chunks.

    The labels and the count are Dask arrays, and the `table` is a delayed dict of columns. Compute
    them in one call, so that they share their work.

    Each chunk is needed twice. It is computed twice too, so that no chunk has to stay in memory.
    `reread=False` keeps the chunks instead, for input that is costly or differs from run to run.

    >>> labels, count = label(da.from_array([[1, 0, 0], [0, 1, 0], [0, 0, 2]], chunks=1))
    >>> labels.compute().tolist(), int(count)
    ([[1, 0, 0], [0, 1, 0], [0, 0, 2]], 2)
    """
    if not measure and (moments or intensity is not None or spacing is not None):
        raise ValueError("intensity, spacing and moments need measure=True")
    settings = dict(spacing=spacing, moments=moments, connected=True, **options)
    graph = _plan(image, intensity, settings, "int32" if dtype is None else dtype, measure, reread)
    result = Labelled((graph.labels(), graph.count()))
    result.table = graph.table() if measure else None
    return result


def measure(
    image: Any,
    *,
    intensity: Any = None,
    spacing: float | Sequence[float] | None = None,
    moments: bool = False,
    connected: bool = True,
    reread: bool = True,
    **options: Unpack[Options],
) -> Delayed:
    """Like `skerry.measure`, for a Dask array. It gives a delayed dict of NumPy columns.

    >>> measure(da.ones((4, 4), dtype=bool, chunks=3)).compute()["area"].tolist()
    [16.0]
    """
    settings = dict(options, spacing=spacing, moments=moments, connected=connected)
    table: Delayed = _plan(image, intensity, settings, None, True, reread).table()
    return table
