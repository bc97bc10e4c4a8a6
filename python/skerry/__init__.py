"""Exact, fast connected-component labelling on CPUs and NVIDIA GPUs."""

from ._devices import Report, bandwidth, check, devices
from ._label import Labelled, Options, clean, compress, label, measure
from ._native import DeviceError
from ._native import version as __version__

__all__ = [
    "DeviceError",
    "Labelled",
    "Options",
    "Report",
    "__version__",
    "bandwidth",
    "check",
    "clean",
    "compress",
    "devices",
    "label",
    "measure",
]
