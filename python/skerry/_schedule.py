"""What the scheduled calls share: their options and their timelines."""

import os
from typing import NamedTuple, TypedDict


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
