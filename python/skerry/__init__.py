"""Exact, fast connected-component labelling on CPUs and NVIDIA GPUs."""

from importlib import import_module
from types import ModuleType

from ._compute import gemv, sum
from ._device_array import DeviceArray
from ._devices import Report, bandwidth, check, devices
from ._distance import distance, expand, watershed
from ._label import ForegroundOptions, Labelled, Options, clean, compress, label, measure, sizes
from ._native import DeviceError, release_memory
from ._native import version as __version__
from ._outlines import Outlines, outlines, rle
from ._pairs import compare, contacts, overlap
from ._schedule import ScheduleOptions, Span
from ._tasks import Task, run_tasks

__all__ = [
    "DeviceArray",
    "DeviceError",
    "ForegroundOptions",
    "Labelled",
    "Options",
    "Outlines",
    "Report",
    "ScheduleOptions",
    "Span",
    "Task",
    "__version__",
    "bandwidth",
    "check",
    "clean",
    "compare",
    "compress",
    "contacts",
    "devices",
    "distance",
    "expand",
    "gemv",
    "label",
    "measure",
    "outlines",
    "overlap",
    "release_memory",
    "rle",
    "run_tasks",
    "sizes",
    "sum",
    "watershed",
]


def __getattr__(name: str) -> ModuleType:
    """Imports skerry.dask on first use, so that Dask is needed only then."""
    if name != "dask":
        raise AttributeError(f"module 'skerry' has no attribute {name!r}")
    return import_module(".dask", __name__)
