"""The arrays of one call: one image or a list, and the outputs that go with them."""

from contextlib import suppress
from math import prod
from operator import index
from typing import Any

import numpy as np

from ._device_array import is_on_gpu
from ._frameworks import NUMPY, Array, Description, Tensors, framework_of


def is_list_of_arrays(image: Any) -> bool:
    """As opposed to nested plain lists, which are one image."""
    if not isinstance(image, list | tuple):
        return False
    return not image or bool(getattr(image[0], "shape", None)) or is_on_gpu(image[0])


def _view_on_host(array: Any) -> Array | None:
    """A NumPy view through the buffer protocol or DLPack, if the object has either."""
    with suppress(TypeError):
        return np.asarray(memoryview(array))
    return np.from_dlpack(array) if hasattr(array, "__dlpack__") else None


def _as_array(image: Any, argument: str) -> Array:
    """An array of some framework. Plain lists, and NumPy's other byte order, are copied."""
    framework = framework_of(type(image))
    if framework is None:
        if is_on_gpu(image):
            raise TypeError(
                f"{argument} is on a GPU, and must be the same kind of array as the image"
            )
        view = None if hasattr(image, "__array__") else _view_on_host(image)
        image = np.asarray(image) if view is None else view
    elif framework is not NUMPY:
        return image
    if type(image) is not np.ndarray and np.ma.is_masked(image):
        raise TypeError(f"{argument} is a masked array: say what is under the mask, with filled()")
    return image if image.dtype.isnative else image.astype(image.dtype.newbyteorder("="))


def _shared_framework(arrays: list[Any]) -> Tensors | None:
    """For a list of one kind of tensor, which is then spared a look at each."""
    if len(arrays) < 2 or len(set(map(type, arrays))) > 1:
        return None
    framework = framework_of(type(arrays[0]))
    return framework if isinstance(framework, Tensors) else None


class Batch:
    """What a caller passed as `image`."""

    __slots__ = ("arrays", "described", "first", "framework", "gpu", "is_list")

    def __init__(self, image: Any) -> None:
        self.is_list = is_list_of_arrays(image)
        self.arrays, self.described = self.describe_input(image, "image")
        self.first = self.arrays[0] if self.arrays else np.empty((0, 0), np.uint8)
        framework = self.framework = framework_of(type(self.first)) or NUMPY
        self.gpu = framework.gpu(self.first)

    def describe(self, arrays: list[Array], argument: str) -> list[Description]:
        if tensors := _shared_framework(arrays):
            return tensors.describe_all(arrays, argument)
        described = []
        for array in arrays:
            framework = framework_of(type(array))
            if framework is None:
                array, framework = None if is_on_gpu(array) else _view_on_host(array), NUMPY
            if array is None:
                raise TypeError(f"{argument} must be the same kind of array as the image")
            described.append(framework.describe(array, argument))
        return described

    def describe_input(self, image: Any, argument: str) -> tuple[list[Array], list[Description]]:
        """Arrays that go with the images. The caller keeps them alive during the call."""
        arrays = list(image) if self.is_list else [image]
        if not _shared_framework(arrays):
            arrays = [_as_array(array, argument) for array in arrays]
        return arrays, self.describe(arrays, argument)

    def outputs(self, out: Any, dtype: Any) -> list[Array]:
        if out is not None:
            return list(out) if self.is_list else [out]
        if self.is_list:
            return [self.framework.empty(array.shape, dtype, array) for array in self.arrays]
        return [self.framework.empty(self.first.shape, dtype, self.first)]

    def image_axes(self, ndim: Any) -> int:
        """A wrong `ndim` is left for the library to refuse."""
        with suppress(TypeError):
            if 0 < index(ndim) <= self.first.ndim:
                return index(ndim)
        return int(self.first.ndim)

    def counts(self, ndim: Any) -> Array | None:
        """Room for the counts, or None for one image on the host, whose count is an int."""
        if ndim is None:
            shape: tuple[int, ...] = (len(self.arrays),) if self.is_list else ()
        elif self.is_list:
            shape = (sum(prod(array.shape[: -self.image_axes(ndim)]) for array in self.arrays),)
        else:
            shape = self.first.shape[: -self.image_axes(ndim)]
        return self.framework.empty(shape, "int64", self.first) if shape or self.gpu else None
