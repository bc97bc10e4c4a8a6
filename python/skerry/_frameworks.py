"""NumPy, PyTorch and CuPy arrays: describing them to the library, and making more like them.

No framework is imported here. One is looked up only when it has made the array at hand.
"""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

Array = Any
Description = tuple[Any, ...]
"""What python/ext/arrays.h reads."""
Gpu = tuple[int, Callable[[Array, int], tuple[object, int]], Array]
"""A stream, a function that allocates scratch memory beside an array, and that array."""

# In the order of skerry_type.
_TYPE_NAMES = [
    *("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"),
    *("float16", "bfloat16", "float32", "float64"),
]


def type_name(dtype: object) -> str:
    """NumPy's name for a type of any framework."""
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name  # type: ignore[call-overload]


@cache
def _type_code(dtype: object, argument: str) -> int:
    name = type_name(dtype)
    if name not in _TYPE_NAMES or not getattr(dtype, "isnative", True):
        raise TypeError(f"{argument} has the unsupported type {dtype}")
    return 1 + _TYPE_NAMES.index(name)


def _stream_handle(stream: Any) -> int:
    for attribute in ("cuda_stream", "ptr"):
        stream = getattr(stream, attribute, stream)
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a PyTorch or CuPy stream, or a handle, not {stream!r}")
    return stream


class Framework:
    """NumPy's ways, which the others override."""

    def is_ready(self, array: Array) -> bool:
        """Whether the array can be used as it is."""
        return self is not NUMPY or (type(array) is np.ndarray and array.dtype.isnative)

    def describe(self, array: Array, argument: str) -> Description:
        return array, _type_code(array.dtype, argument)

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        """`dtype` is a name from NumPy, or the type of an array of this framework."""
        return np.empty(shape, dtype)

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def gpu(self, array: Array) -> Gpu | None:
        return None

    def on_stream(self, array: Array, stream: object) -> AbstractContextManager[object]:
        """Makes `stream` current, so that allocations are ordered on it too."""
        if self.gpu(array) is None:
            raise ValueError("stream is for arrays on a GPU, and the image is on the host")
        if type(stream).__module__.startswith("cupy") and isinstance(self, _CuPy):
            return cast(AbstractContextManager[object], stream)
        return self._external_stream(array, _stream_handle(stream))

    def _external_stream(self, array: Array, handle: int) -> AbstractContextManager[object]:
        return nullcontext()


class _Torch(Framework):
    def __init__(self) -> None:
        self.torch: Any = sys.modules["torch"]
        self.types = {name: getattr(self.torch, name, None) for name in _TYPE_NAMES}

    def describe(self, array: Array, argument: str) -> Description:
        if not (array.is_cuda or array.is_cpu) or array.layout is not self.torch.strided:
            raise TypeError(f"{argument} must be a dense tensor on the CPU or a CUDA device")
        if array.is_neg():
            raise TypeError(f"{argument} is a lazily negated tensor: call resolve_neg() on it")
        code = _type_code(array.dtype, argument)
        location = array.get_device() + 1
        return array.data_ptr(), code, array.shape, array.stride(), array.element_size(), location

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        return like.new_empty(shape, dtype=self.types.get(dtype, dtype))

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def _allocate(self, like: Array, size: int) -> tuple[object, int]:
        memory = like.new_empty(size, dtype=self.torch.uint8)
        return memory, memory.data_ptr()

    def gpu(self, array: Array) -> Gpu | None:
        if not array.is_cuda:
            return None
        # What PyTorch's own compiled kernels call. The public form takes longer than a launch.
        return self.torch._C._cuda_getCurrentRawStream(array.get_device()), self._allocate, array

    def _external_stream(self, array: Array, handle: int) -> Any:
        cuda = self.torch.cuda
        stream = (
            cuda.ExternalStream(handle, array.device)
            if handle
            else cuda.default_stream(array.device)
        )
        return cuda.stream(stream)


class _CuPy(Framework):
    def __init__(self) -> None:
        self.cupy: Any = sys.modules["cupy"]
        self.current_device = self.cupy.cuda.runtime.getDevice

    def describe(self, array: Array, argument: str) -> Description:
        data, code = array.data, _type_code(array.dtype, argument)
        # An empty array has no memory, and so may name no device.
        device = data.device_id if data.device_id >= 0 else self.current_device()
        return data.ptr, code, array.shape, array.strides, 1, device + 1

    def _beside(self, like: Array, make: Any, *arguments: object) -> Any:
        if like.data.device_id in (self.current_device(), -1):
            return make(*arguments)
        with like.device:
            return make(*arguments)

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        return self._beside(like, self.cupy.ndarray, shape, dtype)

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def _allocate(self, like: Array, size: int) -> tuple[object, int]:
        memory = self._beside(like, self.cupy.cuda.alloc, size)
        return memory, memory.ptr

    def gpu(self, array: Array) -> Gpu | None:
        return self.cupy.cuda.get_current_stream(array.data.device_id).ptr, self._allocate, array

    def _external_stream(self, array: Array, handle: int) -> Any:
        foreign = SimpleNamespace(__cuda_stream__=lambda: (0, handle))
        with array.device:
            return self.cupy.cuda.Stream.from_external(foreign)


NUMPY = Framework()
_known: dict[type, Framework | None] = {}


def framework_of(kind: type) -> Framework | None:
    """The framework that makes arrays of this class, if any."""
    if kind not in _known:
        _known[kind] = _find_framework(kind)
    return _known[kind]


def _find_framework(kind: type) -> Framework | None:
    if issubclass(kind, np.ndarray):
        return NUMPY
    for module, name, framework in (("torch", "Tensor", _Torch), ("cupy", "ndarray", _CuPy)):
        if module in sys.modules and issubclass(kind, getattr(sys.modules[module], name)):
            return framework()
    return None
