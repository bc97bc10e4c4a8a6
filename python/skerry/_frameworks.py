"""NumPy, PyTorch and CuPy arrays: describing them to the library, and making more like them.

No framework is imported here. One is looked up only when it has made the array at hand.
"""

import sys
from abc import abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from . import _native
from ._device_array import DeviceArray, allocate, hold_until

Array = Any
Description = tuple[Any, ...]
"""What python/ext/arrays.h reads."""
Gpu = tuple[int, Callable[[Array, int], tuple[object, int]] | None, Array]
"""A stream, any function that allocates scratch memory beside an array, and that array."""

# In the order of skerry_type.
_TYPE_NAMES = [
    *("bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"),
    *("float16", "bfloat16", "float32", "float64"),
]


_INT32, _INT64 = np.dtype("int32"), np.dtype("int64")
_INT32_CODE, _INT64_CODE = _TYPE_NAMES.index("int32") + 1, _TYPE_NAMES.index("int64") + 1


def type_name(dtype: object) -> str:
    """NumPy's name for a type of any framework."""
    text = str(dtype)
    if text == "bfloat16" or text.startswith("torch."):
        return text.removeprefix("torch.")
    return str(np.dtype(cast(Any, dtype)).name)


@cache
def _type_code(dtype: object, argument: str) -> int:
    name = type_name(dtype)
    if name not in _TYPE_NAMES or not getattr(dtype, "isnative", True):
        raise TypeError(f"{argument} has the unsupported type {dtype}")
    return 1 + _TYPE_NAMES.index(name)


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for attribute in ("cuda_stream", "ptr"):
        stream = getattr(stream, attribute, stream)
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a PyTorch or CuPy stream, or a handle, not {stream!r}")
    return stream


class Framework:
    """NumPy's ways, which the others override."""

    def is_ready(self, array: Array) -> bool:
        """Whether a NumPy array can be used as it is."""
        return type(array) is np.ndarray and array.dtype.isnative

    def describe(self, array: Array, argument: str) -> Description:
        return array, _type_code(array.dtype, argument)

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        """`dtype` is a name from NumPy, or the type of an array of this framework."""
        return np.empty(shape, dtype)

    def address(self, array: Array) -> int:
        return int(_native.address_of(array))

    def empty_rows(self, count: int, length: int, dtype: str, like: Array) -> tuple[Any, list[int]]:
        """Rows of 8-byte elements to iterate over, and the address of each."""
        block = self.empty((count, length), dtype, like)
        first = self.address(block)
        return block, [first + 8 * length * i for i in range(count)]

    def gpu(self, array: Array) -> Gpu | None:
        return None

    def hold(self, like: Array, arrays: list[Array]) -> None:
        """Keeps the memory of `arrays` from being reused before the current stream gets here."""

    def on_stream(self, array: Array, stream: object) -> AbstractContextManager[object]:
        """Makes `stream` current, so that allocations are ordered on it too."""
        if self.gpu(array) is None:
            raise ValueError("stream is for arrays on a GPU, and the image is on the host")
        if type(stream).__module__.startswith("cupy") and isinstance(self, _CuPy):
            return cast(AbstractContextManager[object], stream)
        return self._external_stream(array, stream_handle(stream))

    def _external_stream(self, array: Array, handle: int) -> AbstractContextManager[object]:
        return nullcontext()


class Tensors(Framework):
    """PyTorch's and CuPy's, whose small calls are spared any lookups."""

    def describe_all(self, arrays: list[Array], argument: str) -> list[Description]:
        """The arrays are all of one class."""
        return [self.describe(array, argument) for array in arrays]

    @abstractmethod
    def new_labels(self, image: Array, described: Description) -> tuple[Array, Description]:
        """An int32 array like the image."""

    @abstractmethod
    def new_count(self, image: Array, described: Description) -> tuple[Array, Description]:
        """An int64 scalar beside an image on a GPU."""


class _Torch(Tensors):
    def __init__(self) -> None:
        self.torch: Any = sys.modules["torch"]
        self.scalars: dict[int, Array] = {}  # copying a model is the quickest way to make one
        self.types = {name: getattr(self.torch, name, None) for name in _TYPE_NAMES}
        self.is_tracing = self.torch._C._is_tracing
        self.count_modes = self.torch._C._len_torch_dispatch_stack

    def proxy_mode(self) -> object:
        """That of make_fx, which like torch.jit.trace would keep only the outputs' allocation."""
        return self.torch._C._get_dispatch_mode(self.torch._C._TorchDispatchModeKey.PROXY)

    def describe(self, array: Array, argument: str) -> Description:
        if self.is_tracing() or (self.count_modes() and self.proxy_mode()):
            raise RuntimeError("a PyTorch trace cannot record Skerry's work: call it outside")
        location = array.get_device() + 1
        usable = array.is_cuda if location else array.is_cpu
        if not usable or array.layout is not self.torch.strided or array.is_neg():
            raise TypeError(f"{argument} must be a plain dense tensor on the CPU or a CUDA device")
        code = _type_code(array.dtype, argument)
        if array.is_contiguous():
            return array.data_ptr(), code, array.shape, None, 1, location
        return array.data_ptr(), code, array.shape, array.stride(), array.element_size(), location

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        return like.new_empty(shape, dtype=self.types.get(dtype, dtype))

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def new_labels(self, image: Array, described: Description) -> tuple[Array, Description]:
        torch = self.torch
        labels = torch.empty_like(image, dtype=torch.int32, memory_format=torch.contiguous_format)
        return labels, (labels.data_ptr(), _INT32_CODE, described[2], None, 1, described[-1])

    def new_count(self, image: Array, described: Description) -> tuple[Array, Description]:
        if described[-1] not in self.scalars:
            self.scalars[described[-1]] = image.new_empty((), dtype=self.torch.int64)
        count = self.torch.empty_like(self.scalars[described[-1]])
        return count, (count.data_ptr(), _INT64_CODE, (), None, 1, described[-1])

    def _allocate(self, like: Array, size: int) -> tuple[object, int]:
        memory = self.torch.UntypedStorage(size, device=like.device)
        return memory, memory.data_ptr()

    def gpu(self, array: Array) -> Gpu | None:
        if not array.is_cuda:
            return None
        # What PyTorch's own compiled kernels call. The public form takes longer than a launch.
        return self.torch._C._cuda_getCurrentRawStream(array.get_device()), self._allocate, array

    def hold(self, like: Array, arrays: list[Array]) -> None:
        for array in arrays:
            array.record_stream(self.torch.cuda.current_stream(like.device))

    def _external_stream(self, array: Array, handle: int) -> Any:
        cuda = self.torch.cuda
        stream = (
            cuda.ExternalStream(handle, array.device)
            if handle
            else cuda.default_stream(array.device)
        )
        return cuda.stream(stream)


class _CuPy(Tensors):
    def __init__(self) -> None:
        self.cupy: Any = sys.modules["cupy"]
        self.current_device = self.cupy.cuda.runtime.getDevice

    def describe(self, array: Array, argument: str) -> Description:
        data, code = array.data, _type_code(array.dtype, argument)
        # An empty array has no memory, and so may name no device.
        device = data.device_id if data.device_id >= 0 else self.current_device()
        return data.ptr, code, array.shape, array.strides, 1, device + 1

    def describe_all(self, arrays: list[Array], argument: str) -> list[Description]:
        types = set(map(attrgetter("dtype"), arrays))
        is_plain = all(dtype.char in "?bBhHiIlLqQefd" and dtype.isnative for dtype in types)
        if is_plain and all(map(attrgetter("size"), arrays)):
            return arrays  # the extension reads them itself
        return super().describe_all(arrays, argument)

    def _beside(self, like: Array, make: Any, *arguments: object) -> Any:
        if like.data.device_id in (self.current_device(), -1):
            return make(*arguments)
        with like.device:
            return make(*arguments)

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        return self._beside(like, self.cupy.ndarray, shape, dtype)

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def new_labels(self, image: Array, described: Description) -> tuple[Array, Description]:
        labels = self._beside(image, self.cupy.ndarray, described[2], _INT32)
        return labels, (labels.data.ptr, _INT32_CODE, described[2], None, 1, described[-1])

    def new_count(self, image: Array, described: Description) -> tuple[Array, Description]:
        count = self._beside(image, self.cupy.ndarray, (), _INT64)
        return count, (count.data.ptr, _INT64_CODE, (), None, 1, described[-1])

    def _allocate(self, like: Array, size: int) -> tuple[object, int]:
        memory = self._beside(like, self.cupy.cuda.alloc, size)
        return memory, memory.ptr

    def gpu(self, array: Array) -> Gpu | None:
        return self.cupy.cuda.get_current_stream(array.data.device_id).ptr, self._allocate, array

    def hold(self, like: Array, arrays: list[Array]) -> None:
        stream = self.cupy.cuda.get_current_stream(like.device.id)
        if not stream.is_capturing():
            hold_until(_native.create_fence(like.device.id + 1, stream.ptr), arrays)

    def _external_stream(self, array: Array, handle: int) -> Any:
        foreign = SimpleNamespace(__cuda_stream__=lambda: (0, handle))
        with array.device:
            return self.cupy.cuda.Stream.from_external(foreign)


class _Unowned(Framework):
    """Borrowed arrays. Outputs and scratch memory come from the library's pool."""

    def describe(self, array: Array, argument: str) -> Description:
        code = _type_code(array.dtype, argument)
        return array._address, code, array.shape, array._strides, 1, array._location

    def empty(self, shape: tuple[int, ...], dtype: Any, like: Array) -> Array:
        return allocate(shape, dtype, like)

    def address(self, array: Array) -> int:
        return int(array._address)

    def empty_rows(self, count: int, length: int, dtype: str, like: Array) -> tuple[Any, list[int]]:
        rows = [self.empty((length,), dtype, like) for _ in range(count)]
        return rows, list(map(self.address, rows))

    def gpu(self, array: Array) -> Gpu | None:
        return array._work.stream, None, array


NUMPY = Framework()
_known: dict[type, Framework | None] = {DeviceArray: _Unowned()}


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
