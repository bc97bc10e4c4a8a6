"""A program's own tasks."""

import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any, Unpack

import numpy as np

from . import _native
from ._arrays import Array, type_name
from ._schedule import ScheduleOptions


@dataclass(frozen=True)
class Task:
    """Work that may run on the host, or on a GPU if it has a `device` function.

    Both functions are given the arrays of `reads`, `writes` and `updates`, in that order, or copies
    of them where the task runs. They are valid only until the function returns. `host(*arrays)`
    gets NumPy arrays. `device(stream, *arrays)` gets a stream's handle, on which to queue its work,
    and objects for `cupy.asarray` or `torch.as_tensor`. A task sets every element of `writes`,
    whose earlier content it cannot see. The estimates, in seconds, help to place it.
    """

    host: Callable[..., object]
    device: Callable[..., object] | None = None
    reads: Sequence[Array] = ()
    writes: Sequence[Array] = ()
    updates: Sequence[Array] = ()
    name: str | None = None
    host_seconds: float = 0
    device_seconds: float = 0


Layout = tuple[int, Any, Any]
"""An address, a shape and strides."""


@cache
def _numpy_type(dtype: object) -> Any:
    return np.dtype(type_name(dtype))


def _view_in_place(array: Array, read_only: bool) -> Any:
    view = array.view() if isinstance(array, np.ndarray) else array.detach().numpy()
    if read_only:
        view.setflags(write=False)
    return np.asarray(view)


def _view(array: Array, on_gpu: bool, read_only: bool, layout: Layout) -> Any:
    address, shape, strides = layout
    dtype = _numpy_type(array.dtype)
    interface = {"version": 3, "typestr": dtype.str, "shape": shape, "strides": strides}
    if on_gpu:  # PyTorch refuses arrays that are marked as read-only
        return SimpleNamespace(__cuda_array_interface__={**interface, "data": (address, False)})
    if not address:
        return np.empty(shape, dtype)
    return np.asarray(
        SimpleNamespace(__array_interface__={**interface, "data": (address, read_only)})
    )


def run_tasks(tasks: Iterable[Task], **options: Unpack[ScheduleOptions]) -> None:
    """Runs independent tasks on host threads and GPUs, each where it would finish first.

    The first exception that a task raises stops the others from starting, and is raised here with
    a note that names the task. Functions overlap only while they release the GIL.

    >>> data, total = np.arange(4.0), np.empty(1)
    >>> run_tasks([Task(lambda a, out: a.sum(out=out, keepdims=True), None, [data], [total])])
    >>> total.tolist()
    [6.0]
    """
    listed = list(tasks)
    operands: list[Array] = []
    rows, starts = [], [0]
    for task in listed:
        operands += *task.reads, *task.writes, *task.updates
        starts.append(len(operands))
        counts = len(task.reads), len(task.writes), len(task.updates)
        rows.append((task.name, task.device, *counts, task.host_seconds, task.device_seconds))
    errors: list[BaseException] = []

    def dispatch(index: int, device: str, stream: int, layouts: list[Layout] | None) -> bool:
        task, on_gpu = listed[index], device != "cpu"
        given, read = enumerate(operands[starts[index] : starts[index + 1]]), len(task.reads)
        try:
            if layouts is None:
                arrays = [_view_in_place(array, i < read) for i, array in given]
            else:
                arrays = [_view(array, on_gpu, i < read, layouts[i]) for i, array in given]
            if on_gpu and task.device:
                task.device(stream, *arrays)
            else:
                task.host(*arrays)
        except BaseException as error:
            error.add_note(f"in task {index} ({task.name or 'unnamed'}) on {device}")
            # This frame and those below it hold views of the lane's memory.
            arrays = []
            traceback.clear_frames(error.__traceback__)
            errors.append(error)
            return True
        return False

    try:
        _native.run_tasks(rows, operands, dispatch, options)
    except RuntimeError:
        if not errors:
            raise
    if errors:
        raise errors[0]
