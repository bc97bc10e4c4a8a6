"""sum and gemv."""

from typing import Any, Unpack

from . import _native
from ._batch import is_list_of_arrays
from ._frameworks import NUMPY, Array, framework_of
from ._schedule import Call, ScheduleOptions


def sum(arrays: Any, **options: Unpack[ScheduleOptions]) -> float:
    """The exact sum of a float32 or float64 array, or of a list of them, rounded once.

    It has the bits of `math.fsum` on any device. Where that raises, the result is an infinity or
    NaN, as in IEEE arithmetic. The arrays may be on the host and on any GPUs.

    >>> sum([1e100, 1.0, -1e100])
    1.0
    """
    total: float | None = _native.sum_plain(arrays, options)
    if total is not None:
        return total
    call = Call()
    described = call.describe(arrays if is_list_of_arrays(arrays) else (arrays,), "array")
    total = float(call.run(_native.sum, options, described))
    return total


def _new_result(matrix: Array, stream: object) -> Array:
    framework = framework_of(type(matrix)) or NUMPY
    if stream is None or framework.gpu(matrix) is None:
        return framework.empty(matrix.shape[:1], matrix.dtype, matrix)
    with framework.on_stream(matrix, stream):
        return framework.empty(matrix.shape[:1], matrix.dtype, matrix)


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
    results = _native.gemv_plain(matrices, vectors, out, options)
    if results is not None:
        return results
    is_list = is_list_of_arrays(matrices) and (not matrices or matrices[0].ndim != 1)
    if not is_list:
        matrices, vectors, out = [matrices], [vectors], None if out is None else [out]
    call = Call()
    described = call.describe(matrices, "matrix")
    if out is None:
        out = [_new_result(matrix, options.get("stream")) for matrix in call.kept]
    if _native.gemv_plain(matrices, vectors, out, options) is None:  # CuPy's now have results
        inputs = call.describe(vectors, "vector")
        call.run(_native.gemv, options, described, inputs, call.describe(out, "out", written=True))
    return out if is_list else out[0]
