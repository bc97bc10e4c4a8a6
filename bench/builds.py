"""The ways into a build of Skerry: its Python package, its C library and its command."""

import ctypes
import importlib
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

C_TYPES = {"uint8": 2, "int32": 7, "float32": 12, "float64": 13}  # of skerry_type


class Build:
    """A build folder. Its package is copied to `home`, so that two builds fit in one process."""

    def __init__(self, folder: Path, package: str, home: Path) -> None:
        self.folder = folder.resolve()
        self.command = self.folder / "skerry"
        self.package = package
        shutil.copytree(self.folder / "python/skerry", home / package)
        sys.path.insert(0, str(home))

    @cached_property
    def skerry(self) -> Any:
        return importlib.import_module(self.package)

    @cached_property
    def library(self) -> ctypes.CDLL:
        return ctypes.CDLL(str(self.folder / "libskerry.so"))

    @cached_property
    def context(self) -> ctypes.c_void_p:
        context = ctypes.c_void_p()
        if self.library.skerry_context_create(ctypes.byref(context)):
            raise MemoryError
        return context

    def c_call(self, name: str, *arguments: object) -> Callable[[], int]:
        """A call of a C function that takes a context first. It returns the status."""
        return partial(self.library[name], self.context, *arguments)


class CArray(ctypes.Structure):
    """skerry_array."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("ndim", ctypes.c_int32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("location", ctypes.c_int32),
        ("indirect", ctypes.c_int),
    )


class COptions(ctypes.Structure):
    """The options of any call: a skerry_execution, and then zeros for the defaults."""

    _fields_ = (
        ("device", ctypes.c_char_p),
        ("threads", ctypes.c_int32),
        ("stream", ctypes.c_void_p),
        ("workspace", ctypes.c_void_p),
        ("workspace_size", ctypes.c_size_t),
        ("zeros", ctypes.c_uint64 * 128),
    )


def c_arrays(arrays: Sequence[Any]) -> ctypes.Array[CArray]:
    """Views of CuPy's arrays on the first GPU, which they keep alive."""

    def view(array: Any) -> CArray:
        shape, strides = map(np.ctypeslib.as_ctypes, np.array([array.shape, array.strides]))
        return CArray(array.data.ptr, C_TYPES[array.dtype.name], array.ndim, shape, strides, 1)

    views = (CArray * len(arrays))(*map(view, arrays))
    vars(views)["arrays"] = arrays
    return views
