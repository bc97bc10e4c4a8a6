"""NPP's labelling and compression of 8-bit images, as a peer, through ctypes."""

import ctypes
from collections.abc import Callable
from typing import Any

import cupy

NORM_INF = 0  # 8-connected


def _struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


_INT, _POINTER = ctypes.c_int, ctypes.c_void_p
Size = _struct(width=_INT, height=_INT)
Image = _struct(data=_POINTER, step=_INT, size=Size)
Buffer = _struct(data=_POINTER, size=_INT)
StreamContext = _struct(
    stream=_POINTER,
    **dict.fromkeys(["device", "multiprocessors", "sm_threads", "block_threads"], _INT),
    shared_bytes=ctypes.c_size_t,
    **dict.fromkeys(["major", "minor", "stream_flags", "reserved"], _INT),
)


def _stream_context() -> Any:
    gpu = cupy.cuda.runtime.getDeviceProperties(0)
    names = ["multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock"]
    names += ["sharedMemPerBlock", "major", "minor"]
    return StreamContext(None, 0, *(gpu[name] for name in names))


def _call(name: str, *arguments: object) -> None:
    status = _library[name](*arguments)
    if status < 0:
        raise RuntimeError(f"{name} returned {status}")


_library = ctypes.CDLL(f"libnppif.so.{cupy.cuda.runtime.runtimeGetVersion() // 1000}")


def _buffer(function: str, size: object) -> Any:
    needed = _INT()
    _call(function, size, ctypes.byref(needed))
    return cupy.empty(needed.value, cupy.uint8)


def _upload(records: list[Any]) -> Any:
    return cupy.asarray(memoryview(b"".join(map(bytes, records))))


def _address(array: Any) -> ctypes.c_void_p:
    return _POINTER(array.data.ptr)


def one_image(image: Any) -> Callable[[], int]:
    """Returns a function that labels and compresses, and gives NPP's count."""
    height, width = image.shape
    size, context, count = Size(width, height), _stream_context(), _INT()
    labels = cupy.empty(image.shape, cupy.uint32)
    scratch = _buffer("nppiLabelMarkersUFGetBufferSize_32u_C1R", size)
    more = _buffer("nppiCompressMarkerLabelsGetBufferSize_32u_C1R", image.size)

    def run() -> int:
        target = _address(labels), 4 * width, size
        _call(
            "nppiLabelMarkersUF_8u32u_C1R_Ctx",
            _address(image),
            width,
            *target,
            NORM_INF,
            _address(scratch),
            context,
        )
        _call(
            "nppiCompressMarkerLabelsUF_32u_C1IR_Ctx",
            *target,
            image.size,
            ctypes.byref(count),
            _address(more),
            context,
        )
        return count.value

    return run


def batch(images: list[Any]) -> Callable[[], object]:
    """The same for a batch, through the Advanced functions."""
    sizes = [Size(*image.shape[::-1]) for image in images]
    largest = Size(max(size.width for size in sizes), max(size.height for size in sizes))
    labels = [cupy.empty(image.shape, cupy.uint32) for image in images]
    scratch = [_buffer("nppiCompressMarkerLabelsGetBufferSize_32u_C1R", i.size) for i in images]
    sources, targets = (
        _upload(
            [Image(a.data.ptr, a.strides[0], size) for a, size in zip(arrays, sizes, strict=True)]
        )
        for arrays in (images, labels)
    )
    buffers = _upload([Buffer(memory.data.ptr, memory.size) for memory in scratch])
    counts, context = cupy.empty(len(images), cupy.uint32), _stream_context()
    most = max(memory.size for memory in scratch)

    def run() -> object:
        shared = len(images), largest
        _call(
            "nppiLabelMarkersUFBatch_8u32u_C1R_Advanced_Ctx",
            _address(sources),
            _address(targets),
            *shared,
            NORM_INF,
            context,
        )
        _call(
            "nppiCompressMarkerLabelsUFBatch_32u_C1IR_Advanced_Ctx",
            _address(targets),
            _address(buffers),
            _address(counts),
            *shared,
            most,
            context,
        )
        return counts, labels, scratch

    return run
