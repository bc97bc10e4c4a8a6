"""Turns a row of data into cases that call the library, and judges their results."""

import ctypes
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import cv2
import numpy as np
from builds import Build, COptions, c_arrays
from inputs import INPUTS, Input
from method import Call, Case, Contest, Lazy, Method, cupy
from peers import Peers, Problem

cupyx, torch = Lazy("cupyx"), Lazy("torch")

CHECKED_ITEMS = 500  # of a longer list, spread evenly


def pinned(array: np.ndarray) -> Any:
    copy = cupyx.empty_like_pinned(array)
    copy[...] = array
    return copy


PLACES: dict[str, Callable[[np.ndarray], Any]] = {
    "pageable": np.asarray,
    "pinned": pinned,
    "cupy": lambda array: cupy.asarray(array),
    "torch": lambda array: torch.from_numpy(array).cuda(),
}


@dataclass(frozen=True)
class Row:
    name: str
    function: str  # of the Python package
    inputs: Iterable[str]
    options: dict[str, Any] = field(default_factory=dict)
    peers: Callable[[Problem], Peers] = lambda problem: {}
    reference: Callable[[Problem, Any], Any] | None = None
    """Gives the right result. Without it, that is the build's own on the CPU."""
    per_image: bool = False
    """Whether the peers and the reference take one image. Otherwise peers take no argument."""
    reuse: bool = False  # whether the call is given `out`
    prepare: Callable[[Any, Input], Input] = lambda skerry, given: given
    place: str = "pageable"
    way: Callable[[partial[Any], Build], Call] = lambda call, build: call
    """Turns the Python call into the one that is timed."""
    method: Method | None = None

    def cases(self) -> list[Case]:
        set_up = partial(contest, self)
        return [Case(f"{self.name}/{x}", INPUTS[x], set_up, self.method) for x in self.inputs]


def listed(items: Any) -> list[Any]:
    return items if isinstance(items, list) else [items]


def sampled(items: Any) -> Any:
    return items[:: len(items) // CHECKED_ITEMS + 1]


def same(result: Any, expected: Any) -> bool:
    """Whether a result, on any device, holds all that is expected. Labels may lack their count."""
    if isinstance(expected, tuple) and not isinstance(result, tuple):
        expected = expected[0]
    if isinstance(result, tuple) and isinstance(expected, np.ndarray | list):
        result = result[0]
    if expected is None or isinstance(expected, int | float | str | bytes):
        return bool(result == expected)
    if isinstance(expected, dict):
        return all(same(result[name], column) for name, column in expected.items())
    if type(expected) in (list, tuple):
        return len(result) == len(expected) and all(map(same, sampled(result), sampled(expected)))
    if not isinstance(expected, np.ndarray | np.generic):
        parts = {name: getattr(expected, name) for name in dir(expected) if name[0] != "_"}
        return all(same(getattr(result, x), parts[x]) for x in parts if not callable(parts[x]))
    module: Any = cupy if hasattr(result, "__cuda_array_interface__") else np
    result, expected = module.asarray(result), module.asarray(expected)
    if expected.dtype.kind == "f" and result.shape == expected.shape:
        rounding = 1e-9 if result.itemsize == 8 else 1e-3
        return bool(module.allclose(result, expected, rtol=rounding, equal_nan=True))
    return bool(module.array_equal(result, expected))


def put(place: str, value: Any) -> Any:
    if isinstance(value, list):
        return [put(place, item) for item in value]
    return PLACES[place](value) if isinstance(value, np.ndarray) else value


def bound(row: Row, given: Input, place: str, build: Build) -> partial[Any]:
    options = {name: put(place, value) for name, value in (given.options | row.options).items()}
    operands = given.view(put(place, given.dense)), *put(place, list(given.operands))
    return partial(getattr(build.skerry, row.function), *operands, **options)


def expected_of(row: Row, given: Input, build: Build) -> Any:
    problem = Problem(call := bound(row, given, "pageable", build))
    if not row.reference:
        return call(device="cpu", threads=1 if "threads" in row.options else None)
    if not (row.per_image and problem.is_batch):
        return row.reference(problem, problem.whole)
    each = [row.reference(problem, image) for image in problem.whole]
    if isinstance(each[0], dict):
        return {name: np.concatenate([table[name] for table in each]) for name in each[0]}
    return each


def contest(row: Row, given: Input, build: Build) -> Contest:
    given = row.prepare(build.skerry, given)
    call = bound(row, given, row.place, build)
    if row.reuse:
        result = call()
        call = partial(call, out=put(row.place, result[0] if isinstance(result, tuple) else result))
    problem, out = Problem(call), call.keywords.get("out", [])
    images = problem.whole if problem.is_batch else [problem.whole]
    expected = cache(partial(expected_of, row, given, build))  # later, as it takes scratch memory

    def ours(each: Build) -> Call:
        function = getattr(each.skerry, row.function)
        timed = row.way(partial(function, *call.args, **call.keywords), each)
        for array in sampled(listed(out)):
            array[...] = 1  # so that no call passes on what an earlier one wrote
        return timed

    def on_each(peer: Callable[[Any], Any]) -> Call:
        return lambda: [peer(image) for image in images]

    def peers() -> Peers:
        cv2.setNumThreads(row.options.get("threads", -1))
        return {x: on_each(f) if row.per_image else f for x, f in row.peers(problem).items()}

    def is_right(result: Any) -> bool:
        return same(out if row.reuse and not isinstance(result, tuple) else result, expected())

    return Contest(ours, is_right, peers, sum(math.prod(x.shape) for x in listed(problem.whole)))


# ---- Other ways to make a call, all on a GPU ----


def in_graph(call: partial[Any], build: Build) -> Call:
    call()
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        call()
        return partial(stream.end_capture().launch)


def gemv_in_c(call: partial[Any], build: Build) -> Call:
    arrays = list(map(c_arrays, [*call.args, call.keywords["out"]]))
    return build.c_call("skerry_gemv", *arrays, ctypes.c_size_t(len(arrays[0])), None)


def label_in_c(call: partial[Any], build: Build) -> Call:
    """With its labels, count and scratch memory allocated beforehand."""
    count, scratch = cupy.empty((), "int64"), cupy.empty(1 << 20, "uint8")
    options = COptions(workspace=scratch.data.ptr, workspace_size=scratch.size)
    vars(options)["kept"] = count, scratch
    arrays = c_arrays(call.args), c_arrays([call.keywords["out"]]), ctypes.c_size_t(1)
    counts = ctypes.c_void_p(count.data.ptr)
    return build.c_call("skerry_label", *arrays, counts, ctypes.byref(options))


def with_gpu_in_use(call: partial[Any], build: Build) -> Call:
    """`auto` sends host data only to a GPU that the process already uses."""
    call(device="cuda")
    return call
