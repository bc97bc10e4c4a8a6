"""Exact, fast connected-component labelling on CPUs and NVIDIA GPUs."""

from ._native import DeviceError
from ._native import version as __version__

__all__ = ["DeviceError", "__version__"]
