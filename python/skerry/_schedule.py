"""What the scheduled calls share: their arrays, their options and their timelines."""

import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypedDict

from ._batch import _as_array
from ._frameworks import NUMPY, Array, Description, framework_of, stream_handle


class Span(NamedTuple):
    """Where and when a task, or a part of one, ran. Times are seconds into the call."""

    task: int
    name: str
    device: str
    lane: int
    bytes: int
    begin: float
    end: float


class ScheduleOptions(TypedDict, total=False):
    """The options of `sum`, `gemv` and `run_tasks`. None means the default.

    device: "auto", "cpu", "cuda", "cuda:1", or a list such as "cpu,cuda:0".
    threads: CPU threads. Default: the cores that this process may use.
    stream: for arrays on one GPU, the stream to follow. Default: their framework's current one.
    timeline: a list, which receives a `Span` for each part of the work.
    trace: a path, to which the timeline is written as a Chrome trace.
    """

    device: str | None
    threads: int | None
    stream: object
    timeline: list[Span] | None
    trace: str | os.PathLike[str] | None


_OPTION_NAMES = ScheduleOptions.__optional_keys__


def device_name(location: int) -> str:
    return f"cuda:{location - 1}" if location else "cpu"


class Call:
    """Keeps a call's arrays alive, and notes one on a GPU for each class of them."""

    __slots__ = ("kept", "on_gpu")

    def __init__(self) -> None:
        self.kept: list[Array] = []
        self.on_gpu: dict[type, Array] = {}

    def describe(
        self, arrays: Iterable[Any], argument: str, written: bool = False
    ) -> list[Description]:
        described = []
        kind, framework = None, None
        for array in arrays:
            if type(array) is not kind:  # a list's arrays are usually of one kind
                kind = type(array)
                framework = framework_of(kind)
            if framework is None or (framework is NUMPY and not NUMPY.is_ready(array)):
                if written and framework is None:
                    raise TypeError(f"{argument} must be a NumPy, PyTorch or CuPy array")
                array = array if written else _as_array(array, argument)
                framework, kind = framework_of(type(array)) or NUMPY, None
            self.kept.append(array)
            description = framework.describe(array, argument)
            if framework is not NUMPY and description[-1]:
                self.on_gpu[type(array)] = array
            described.append(description)
        return described

    def _stream(self, given: object) -> int:
        if given is not None:
            if not self.on_gpu:
                raise ValueError("stream is for arrays on a GPU, and these are on the host")
            return stream_handle(given)
        streams = set()
        for kind, array in self.on_gpu.items():
            gpu = (framework_of(kind) or NUMPY).gpu(array)
            streams.add(gpu[0] if gpu else 0)
        if len(streams) > 1:
            raise ValueError("the arrays' frameworks have different current streams: pass stream")
        return streams.pop() if streams else 0

    def run(self, function: Callable[..., Any], options: ScheduleOptions, *arguments: Any) -> Any:
        if not options:  # the usual call, kept short
            stream = self._stream(None) if self.on_gpu else 0
            return function(*arguments, (None, 0, stream, None, None))
        for name in options.keys() - _OPTION_NAMES:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
        device, threads = options.get("device"), options.get("threads")
        timeline, trace = options.get("timeline"), options.get("trace")
        if threads is not None and not 0 < threads < 2**31:
            raise ValueError(f"threads must be positive, not {threads}")
        if not isinstance(timeline, list | None):
            raise TypeError("timeline must be a list, which receives the spans")
        rows: list[Any] = []
        settings = (
            None if device is None else str(device),
            threads or 0,
            self._stream(options.get("stream")),
            None if timeline is None else rows,
            None if trace is None else os.fsencode(trace),
        )
        result = function(*arguments, settings)
        if timeline is not None:
            timeline.extend(Span(*row)._replace(device=device_name(row[2])) for row in rows)
        return result
