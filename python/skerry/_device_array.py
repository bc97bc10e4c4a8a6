"""GPU arrays that belong to no framework: borrowed through a protocol, or made by Skerry."""

import os
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import Any

import numpy as np

from . import _native

DEFAULT_STREAM = 1
"""CUDA's legacy default stream, as DLPack and the CUDA array interface name it."""
_DL_CUDA, _DL_MANAGED = 2, 13
_DL_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}


@cache
def _waiter() -> ThreadPoolExecutor:
    """The thread that waits for GPUs on the caller's behalf."""
    return ThreadPoolExecutor(1, "skerry")


os.register_at_fork(after_in_child=_waiter.cache_clear)


def _in_background(work: Callable[..., object], *arguments: object) -> None:
    try:
        _waiter().submit(work, *arguments)
    except RuntimeError:  # Python is shutting down, and starts no more threads
        work(*arguments)


def hold_until(fence: object, held: object) -> None:
    """Keeps `held` alive until the GPU has passed the fence."""
    _in_background(lambda _: _native.await_fence(fence), held)


def item_size(dtype: str) -> int:
    return 2 if dtype == "bfloat16" else np.dtype(dtype).itemsize


@dataclass
class Work:
    """One call's work on a stream, which the arrays that it borrows and makes refer to."""

    stream: int
    fence: object = None  # once the call has returned
    made: list["DeviceArray"] = field(default_factory=list)  # kept alive until then
    wait_for_consumer: Callable[[], object] | None = None

    def finish(self, location: int) -> None:
        self.fence = _native.create_fence(location, self.stream)
        self.made.clear()

    def free(self, location: int, address: int) -> None:
        """The stream itself may be gone by now, and waiting for all would break a capture."""
        if self.fence:
            _native.await_fence(self.fence)
        if self.wait_for_consumer:
            self.wait_for_consumer()
        while threading.main_thread().is_alive():
            with suppress(ValueError):  # a capture forbids using the default stream
                _native.destroy_memory(location, address)
                return
            time.sleep(0.01)


class DeviceArray:
    """A result on a GPU, for inputs that are not from PyTorch, CuPy or JAX.

    Any library takes it without a copy, through DLPack or `__cuda_array_interface__`. Its memory
    is freed in the order of the default stream. As with any library's array, keep it alive until
    work on a non-blocking stream has read it.
    """

    def __init__(
        self,
        address: int,
        dtype: str,
        shape: tuple[int, ...],
        location: int,
        owner: object,
        work: Work,
    ):
        self.dtype, self.shape, self.ndim = dtype, shape, len(shape)
        self._address, self._location, self._owner = address, location, owner
        self._strides = tuple(prod(shape[i + 1 :]) * item_size(dtype) for i in range(self.ndim))
        self._work = work

    def __repr__(self) -> str:
        return (
            f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device=cuda:{self._location - 1})"
        )

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DL_CUDA, self._location - 1

    def __dlpack__(self, *, stream: int | None = None, **wishes: Any) -> object:
        if wishes.get("copy") or wishes.get("dl_device") not in (None, self.__dlpack_device__()):
            raise BufferError("a DeviceArray can only be shared where it is")
        if stream != -1:
            _native.await_fence(self._work.fence, stream or DEFAULT_STREAM)
        kind, bits = _DL_CODES[self.dtype.rstrip("0123456789")], 8 * item_size(self.dtype)
        return _native.make_dlpack(self, self._address, self._location - 1, kind, bits, self.shape)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        _native.await_fence(self._work.fence, DEFAULT_STREAM)
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": "<V2" if self.dtype == "bfloat16" else np.dtype(self.dtype).str,
            "data": (self._address, False),
            "stream": DEFAULT_STREAM,
        }


def allocate(shape: tuple[int, ...], dtype: str, like: DeviceArray) -> DeviceArray:
    location, work = like._location, like._work
    address = _native.create_memory(location, work.stream, prod(shape) * item_size(dtype))
    array = DeviceArray(address, dtype, shape, location, None, work)
    weakref.finalize(array, _in_background, work.free, location, address).atexit = False
    work.made.append(array)
    return array


def is_on_gpu(array: Any) -> bool:
    if framework := _native.framework_name(array):
        return bool(array.is_cuda if framework == "torch" else framework != "numpy")
    if hasattr(array, "__dlpack_device__"):
        return array.__dlpack_device__()[0] in (_DL_CUDA, _DL_MANAGED)
    return hasattr(array, "__cuda_array_interface__")


def to_host(array: Any) -> Any:
    """A result of any framework, as a NumPy array."""
    if isinstance(array, DeviceArray):
        _native.await_fence(array._work.fence)
        copy = np.empty(array.shape, array.dtype)
        _native.fetch_memory(array._location, array._address, copy.ctypes.data, copy.nbytes)
        return copy
    framework = _native.framework_name(array)
    return (
        array.get()
        if framework == "cupy"
        else np.asarray(array.cpu() if framework == "torch" else array)
    )


def _borrow_dlpack(array: Any, work: Work, argument: str) -> DeviceArray:
    capsule = array.__dlpack__(stream=work.stream)
    address, code, bits, lanes, shape, strides = _native.read_dlpack(capsule)
    kind = next((name for name, known in _DL_CODES.items() if known == code), None)
    if kind is None or lanes != 1 or bits not in (8, 16, 32, 64) or (kind, bits) == ("complex", 32):
        raise TypeError(f"{argument} has an unsupported type: DLPack's code {code}, of {bits} bits")
    dtype = kind if kind == "bool" else f"{kind}{bits}"
    view = DeviceArray(address, dtype, shape, array.__dlpack_device__()[1] + 1, capsule, work)
    if strides is not None:
        view._strides = tuple(stride * bits // 8 for stride in strides)
    return view


def _borrow_interface(array: Any, work: Work, argument: str, written: bool) -> DeviceArray:
    interface = array.__cuda_array_interface__
    dtype, (address, read_only) = np.dtype(interface["typestr"]), interface["data"]
    if interface.get("mask") is not None or not dtype.isnative or dtype.kind not in "biuf":
        raise TypeError(f"{argument} is masked, or has the unsupported type {dtype}")
    if read_only and written:
        raise ValueError(f"{argument} is read-only")
    # Pinned host memory, and the null address of an empty array, serve any GPU.
    view = DeviceArray(
        address, dtype.name, tuple(interface["shape"]), _native.locate(address) or 1, array, work
    )
    view._strides = tuple(interface.get("strides") or view._strides)
    if interface.get("stream") not in (None, work.stream):
        _native.await_fence(_native.create_fence(view._location, interface["stream"]), work.stream)
    return view


def borrow(array: Any, work: Work, argument: str, written: bool) -> DeviceArray:
    """A view of another library's GPU array, whose content is ready in the work's order."""
    # Only the array interface can say that an output is read-only.
    has_interface = written and hasattr(array, "__cuda_array_interface__")
    if hasattr(array, "__dlpack__") and not has_interface:
        return _borrow_dlpack(array, work, argument)
    return _borrow_interface(array, work, argument, written)
