"""What the extension asks of Python, about arrays and types that it cannot read by itself."""

from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from . import _native
from ._device_array import DEFAULT_STREAM, Work, borrow, is_on_gpu
from ._pillow import is_picture, read_operand

Array = Any

_NUMPY_CORE = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
NUMPY_TABLE = import_module(f"{_NUMPY_CORE}._multiarray_umath")._ARRAY_API
"""NumPy's functions for extensions."""


def type_name(dtype: Any) -> str:
    """NumPy's name for a type of any framework. The other byte order has none of those."""
    text = str(dtype)
    if text == "bfloat16" or text.startswith("torch."):
        return text.removeprefix("torch.")
    return str(np.dtype(dtype).name if np.dtype(dtype).isnative else text)


def is_whole_array(item: Any) -> bool:
    """Whether a list's item that states no shape is an array of its own, rather than a row."""
    return is_picture(item) or is_on_gpu(item)


def shape_of(image: Any) -> tuple[int, ...]:
    """Of anything that a call has taken for an image."""
    if is_picture(image):
        return image.height, image.width
    if not hasattr(image, "shape"):
        on_gpu = is_on_gpu(image)
        image = (
            borrow(image, Work(DEFAULT_STREAM), "image", False)
            if on_gpu
            else coerce(image, "image", False)
        )
    return tuple(image.shape)


def _view_on_host(array: Any) -> Array | None:
    """A NumPy view through the buffer protocol or DLPack, if the object has either."""
    with suppress(TypeError):
        return np.asarray(memoryview(array))
    return np.from_dlpack(array) if hasattr(array, "__dlpack__") else None


def coerce(array: Any, name: str, written: bool) -> Array:
    """An array of some framework. Plain lists, and inputs of the other byte order, are copied."""
    if is_picture(array) and not written:
        return read_operand(array, name)  # `adapt` has read those that options describe
    if not _native.framework_name(array):
        if is_on_gpu(array):
            raise TypeError(f"{name} is on a GPU, and must be the same kind of array as the image")
        view = _view_on_host(array) if written or not hasattr(array, "__array__") else None
        if view is None and written:
            raise TypeError(f"{name} must be an array that can be written in place")
        array = np.asarray(array) if view is None else view
    if not isinstance(array, np.ndarray):
        return array
    if not written and type(array) is not np.ndarray and np.ma.is_masked(array):
        raise TypeError(f"{name} is a masked array: say what is under the mask, with filled()")
    is_usable = written or array.dtype.isnative
    return np.asarray(array, None if is_usable else array.dtype.newbyteorder("="))
