"""Running on a stream that the caller names, rather than on the framework's current one."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import SimpleNamespace
from typing import Any

from . import _native
from ._arrays import Array
from ._device_array import hold_until, is_on_gpu


def stream_handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for attribute in ("cuda_stream", "ptr"):
        stream = getattr(stream, attribute, stream)
    if not isinstance(stream, int):
        raise TypeError(f"stream must be a PyTorch or CuPy stream, or a handle, not {stream!r}")
    return stream


def _on_torch_stream(array: Array, stream: Any) -> Any:
    cuda, handle = sys.modules["torch"].cuda, stream_handle(stream)
    return cuda.stream(
        cuda.ExternalStream(handle, array.device) if handle else cuda.default_stream(array.device)
    )


def _on_cupy_stream(array: Array, stream: Any) -> Any:
    if type(stream).__module__.startswith("cupy"):
        return stream
    handle = stream_handle(stream)
    with array.device:
        foreign = SimpleNamespace(__cuda_stream__=lambda: (0, handle))
        return sys.modules["cupy"].cuda.Stream.from_external(foreign)


def on_stream(array: Array, stream: object) -> AbstractContextManager[object]:
    """Makes `stream` current beside an array on a GPU, so that allocations are ordered on it."""
    switch = {"torch": _on_torch_stream, "cupy": _on_cupy_stream}.get(_native.framework_name(array))
    return switch(array, stream) if switch else nullcontext()


def _hold(like: Array, arrays: list[Array]) -> None:
    """Keeps the memory of `arrays` from being reused before the current stream gets here."""
    framework = _native.framework_name(like)
    if framework == "torch":
        for array in arrays:
            array.record_stream(sys.modules["torch"].cuda.current_stream(like.device))
    elif framework == "cupy":
        stream = sys.modules["cupy"].cuda.get_current_stream(like.device.id)
        if not stream.is_capturing():
            hold_until(_native.create_fence(like.device.id + 1, stream.ptr), arrays)


@contextmanager
def following(stream: object, like: Any, arrays: Iterable[Array]) -> Iterator[None]:
    """Surrounds work on `arrays`, which are of the kind of `like`, if a stream is named."""
    if stream is None:
        yield
        return
    if not is_on_gpu(like):
        raise ValueError("stream is for arrays on a GPU, and the image is on the host")
    with on_stream(like, stream):
        yield
        _hold(like, list(arrays))
