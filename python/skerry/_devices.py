"""Reports on the host and its GPUs: what is there, how fast it is, and whether it works."""

import operator
from array import array
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, SupportsIndex

from . import _native

_MAX_SIZES = 100_000  # the library refuses more

Names = str | Iterable[str] | None
Progress = Callable[[int, int], object] | None


class Report(list[dict[str, Any]]):
    """A list of rows, ready for ``pandas.DataFrame``. A value that is not known is None.

    ``problems`` lists what went wrong, each with a ``cause`` and a ``fix``. ``ok`` is False if a
    GPU could not be read, a transfer went wrong, or a check failed.
    """

    def __init__(self, rows: list[dict[str, Any]], problems: list[dict[str, Any]], ok: bool):
        super().__init__(rows)
        self.problems = problems
        self.ok = ok

    def __repr__(self) -> str:
        return f"Report({super().__repr__()}, problems={self.problems!r}, ok={self.ok})"


def _joined(names: Names) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)


def devices() -> Report:
    """Return one row for the host, then one for each GPU.

    With no usable GPU, the report's ``problems`` say why. This starts CUDA in the process.
    """
    return Report(*_native.devices())


def bandwidth(
    *,
    device: Names = None,
    routes: Names = None,
    memory: Names = None,
    size: SupportsIndex | Iterable[SupportsIndex] | None = None,
    sweep: bool = False,
    progress: Progress = None,
) -> Report:
    """Time and verify copies, and return one row for each kind of copy and size.

    device: "cpu", "cuda", "cuda:1", or several. By default, the host and every usable GPU.
    routes: any of "host_to_device", "device_to_host", "both_ways", "within_device",
        "between_devices", "within_host" and "latency". By default, all that apply.
    memory: any of "pinned", "pageable" and "write_combined". By default, all.
    size: the bytes in a copy, or several sizes. By default 512 MiB, or what fits.
    sweep: also measure smaller sizes from 1 kB up, by default for the main routes.
    progress: called with the rows done and the rows in all.
    """
    given = [] if size is None else size if isinstance(size, Iterable) else [size]
    sizes = [operator.index(each) for each in islice(given, _MAX_SIZES + 1)]
    if size is not None and not (sizes and all(0 < each < 2**64 for each in sizes)):
        raise ValueError("size must be a positive number of bytes, or several such")
    names = _joined(device), _joined(routes), _joined(memory)
    return Report(*_native.bandwidth(*names, array("Q", sizes), sweep, progress))


def check(*, device: Names = None, progress: Progress = None) -> Report:
    """Test each GPU, and return one row for each check with a ``verdict``: pass, warn or fail.

    The report's ``ok`` is False if any check failed or there is no usable GPU.

    device: "cuda:1", or several GPUs. By default, all.
    progress: called with the checks done and the checks in all.
    """
    return Report(*_native.check(_joined(device), progress))
