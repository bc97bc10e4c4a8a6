"""Calls that need more than their arrays: a stream to run on, or arrays to convert both ways."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ._batch import Batch, is_list_of_arrays
from ._device_array import DEFAULT_STREAM, DeviceArray, Work, borrow, hold_until, is_on_gpu
from ._frameworks import framework_of, stream_handle


def _first(image: Any) -> Any:
    return image[0] if is_list_of_arrays(image) and image else image


def _is_jax(array: Any) -> bool:
    return "jax" in sys.modules and isinstance(array, sys.modules["jax"].Array)


def is_foreign(image: Any) -> bool:
    """Whether it is from JAX, or from any library on a GPU but PyTorch and CuPy."""
    if type(image) is DeviceArray:
        return image._work.fence is not None  # an earlier result, rather than a view made here
    if framework_of(type(image)):
        return False
    if is_list_of_arrays(image):
        return bool(image) and is_foreign(image[0])
    return _is_jax(image) or is_on_gpu(image)


def _each(convert: Callable[[Any], Any], arrays: Any) -> Any:
    """Converts the arrays of an argument or a result, and keeps its structure."""
    if arrays is None or isinstance(arrays, int):
        return arrays
    if isinstance(arrays, dict):
        return {name: convert(column) for name, column in arrays.items()}
    if hasattr(arrays, "labels"):
        result = type(arrays)(_each(convert, part) for part in arrays)
        result.table = _each(convert, arrays.table)
        return result
    return list(map(convert, arrays)) if isinstance(arrays, list | tuple) else convert(arrays)


def _with_jax_on_host(function: Callable[..., Any], image: Any, arguments: dict[str, Any]) -> Any:
    (device,) = _first(image).devices()
    result = function(_each(np.asarray, image), **arguments)
    return _each(lambda array: sys.modules["jax"].device_put(array, device), result)


def _wait_for_jax(device: Any) -> None:
    """JAX lets go of an array once its readers are queued on its own stream."""
    (-sys.modules["jax"].numpy.zeros(1, device=device)).block_until_ready()


def _with_borrowed(
    function: Callable[..., Any], image: Any, stream: object, arguments: dict[str, Any]
) -> Any:
    work = Work(DEFAULT_STREAM if stream is None else stream_handle(stream) or DEFAULT_STREAM)
    if _is_jax(_first(image)):
        work.wait_for_consumer = partial(_wait_for_jax, *_first(image).devices())
    originals: dict[DeviceArray, Any] = {}

    def view(name: str, arrays: Any) -> Any:
        def one(array: Any) -> DeviceArray:
            if not is_on_gpu(array):
                raise ValueError(f"{name} is not on the same device as the image")
            originals[borrowed := borrow(array, work, name)] = array
            return borrowed

        return _each(one, arrays)

    for name in {"out", "intensity"} & set(arguments):
        arguments[name] = view(name, arguments[name])
    views = view("image", image)
    try:
        result = function(views, **arguments)
    finally:
        work.finish(_first(views)._location)
        hold_until(work.fence, originals)

    def deliver(array: DeviceArray) -> Any:
        if array in originals:
            return originals[array]
        return sys.modules["jax"].numpy.from_dlpack(array) if _is_jax(_first(image)) else array

    return _each(deliver, result)


def _check_jax(image: Any, out: Any) -> None:
    if out is not None:
        raise TypeError("out cannot be used with JAX arrays, which do not change")
    for array in image if is_list_of_arrays(image) else [image]:
        if isinstance(array, sys.modules["jax"].core.Tracer):
            raise TypeError("image is being traced: call Skerry outside jax.jit")
        if _is_jax(array) and len(array.devices()) > 1:
            raise ValueError("image is spread over several devices")
        if array.size >= 2**31 and not sys.modules["jax"].config.jax_enable_x64:
            raise OverflowError("image is too large for JAX's 32-bit results: set jax_enable_x64")


def adapt(function: Callable[..., Any], image: Any, stream: object, **arguments: Any) -> Any:
    """Calls `function` with arrays and a current stream that it can use as they are."""
    if not is_foreign(image):
        batch = Batch(image)
        with batch.framework.on_stream(batch.first, stream):
            result = function(batch.arrays if batch.is_list else batch.first, **arguments)
            given = list(batch.arrays)
            for name in ("out", "intensity"):
                _each(given.append, arguments.get(name))
            batch.framework.hold(batch.first, given)
        return result
    if _is_jax(_first(image)):
        _check_jax(image, arguments.get("out"))
    if is_on_gpu(_first(image)):
        return _with_borrowed(function, image, stream, arguments)
    if stream is not None:
        raise ValueError("stream is for arrays on a GPU, and the image is on the host")
    return _with_jax_on_host(function, image, arguments)
