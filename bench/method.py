"""The one timing method, and the form that a case takes to be timed by it.

Contenders take turns, for several rounds. A turn holds as many samples as fit, and a sample is one
call or several back to back. A figure is the best or the median of a contender's samples.
"""

import importlib
import importlib.util
import math
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from builds import Build

Call = Callable[[], Any]

LONGEST_SAMPLE = 0.01  # seconds; slow calls are not repeated within a sample
FLOOR = "Floor"  # a contender that only moves the bytes, and so is no peer


class Lazy:
    """A module that is imported on first use. It is false if it is not installed."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __bool__(self) -> bool:
        return importlib.util.find_spec(self._name.split(".")[0]) is not None

    def __getattr__(self, attribute: str) -> Any:
        value = vars(self)[attribute] = getattr(importlib.import_module(self._name), attribute)
        return value


cupy = Lazy("cupy")


def host_clock(call: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def gpu_clock(call: Call, calls: int) -> float:
    start, end = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    for _ in range(calls):
        call()
    end.record()
    end.synchronize()
    return float(cupy.cuda.get_elapsed_time(start, end)) / 1e3 / calls


def launch_clock(call: Call, calls: int) -> float:
    """The host's time alone, from an idle GPU."""
    cupy.cuda.runtime.deviceSynchronize()
    return host_clock(call, calls)


def waiting_clock(call: Call, calls: int) -> float:
    wait = cupy.cuda.Stream.null.synchronize
    return host_clock(lambda: (call(), wait()), calls)


class Timed(NamedTuple):
    """The result of a call that reads a clock of its own, as another program does."""

    seconds: float
    result: Any = None


def own_clock(call: Call, calls: int) -> float:
    return statistics.fmean(call().seconds for _ in range(calls))


@dataclass(frozen=True)
class Method:
    pick: Callable[[Iterable[float]], float]
    clock: Callable[[Call, int], float] = host_clock
    calls: int = 1  # the most in one sample
    turn: float = 0.02  # seconds. A turn has at least one sample
    rounds: int = 5  # with none, the figure is the time of the call that is checked
    rest: float = 0  # seconds after a peer's turn, for threads that spin once their work is done


BEST = Method(min)
MEDIAN = Method(statistics.median)
SMALL = Method(min, calls=50)
LAUNCH = Method(min, launch_clock, calls=50)
WAITED = Method(statistics.median, waiting_clock)
QUEUED = Method(statistics.median, gpu_clock, calls=20, turn=0.003)
REPORTED = Method(statistics.median, own_clock)
ONCE = Method(min, rounds=0)


@dataclass
class Contest:
    """A case that is ready to be timed."""

    ours: Callable[[Build], Call]
    is_right: Callable[[Any], bool]  # judges the result of each build's first call
    peers: Callable[[], dict[str, Call]] = dict
    amount: float = 1  # pixels or bytes, for a rate
    note: Callable[[Any], str] = lambda result: ""
    """Figures other than the time, from the first call's result."""
    before: Call = lambda: None  # runs before each sample, off the clock
    close: Call = lambda: None


@dataclass(frozen=True)
class Case:
    name: str
    make: Call  # generates the input. Cases with the same function share its result
    set_up: Callable[[Any, Build], Contest]
    """Takes the input and the build under test, in an empty working folder."""
    method: Method | None = None  # in place of the suite's


@dataclass(frozen=True)
class Suite:
    name: str
    unit: str
    method: Method
    cases: list[Case]
    needs_gpu: bool = False
    on_request: bool = False  # it runs only when it is named
    isolated: bool = False
    """Each case has a process of its own, so that the memory which it adds can be read."""


@dataclass
class Contender:
    call: Call
    first: float  # the seconds of its first call, which warms it up
    is_peer: bool = False
    turns: list[list[float]] = field(default_factory=list)

    def seconds(self, method: Method) -> float:
        return method.pick([sample for turn in self.turns for sample in turn] or [self.first])


def take_turns(contenders: list[Contender], method: Method, before: Call, rounds: int) -> None:
    def sample(contender: Contender, calls: int) -> float:
        before()
        return method.clock(contender.call, calls)

    order = [(contender, 1) for contender in contenders]
    if method.calls > 1:
        order = [(x, min(int(LONGEST_SAMPLE / sample(x, 1)) or 1, method.calls)) for x, _ in order]
    for _ in range(rounds):
        for contender, calls in order:
            deadline = time.perf_counter() + method.turn
            samples = [sample(contender, calls)]
            while time.perf_counter() < deadline:
                samples.append(sample(contender, calls))
            contender.turns.append(samples)
            if contender.is_peer:
                time.sleep(method.rest)
        order.reverse()  # so that none always follows the same one


class Ratio(NamedTuple):
    """The median of the rounds' ratios, and the range in which noise leaves it."""

    median: float
    low: float  # 0 after a single round
    high: float

    def __str__(self) -> str:
        noise = f"{self.low:.2f} to {self.high:.2f}" if self.low else "noise unknown"
        return f"{self.median:.2f} ({noise})"

    @staticmethod
    def of(ours: list[float], theirs: list[float]) -> "Ratio":
        """From a time of each for every round. The range is the sign test's, at about 95%."""
        ratios = sorted(a / b for a, b in zip(ours, theirs, strict=True))
        if len(ratios) == 1:
            return Ratio(ratios[0], 0, math.inf)
        outliers = max(int(len(ratios) / 2 - math.sqrt(len(ratios))), 0)
        return Ratio(statistics.median(ratios), ratios[outliers], ratios[-1 - outliers])
