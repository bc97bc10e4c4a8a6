"""Calls that need more than their arrays: a stream to run on, or arrays to convert both ways."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from . import _native
from ._arrays import Array
from ._device_array import DEFAULT_STREAM, DeviceArray, Work, borrow, hold_until, is_on_gpu
from ._pillow import is_picture, read_masks
from ._streams import following, stream_handle

Results = tuple[Any, ...]


class Call:
    """A call as python/ext/call.h describes it, whose arrays can be replaced one by one."""

    def __init__(self, operation: str, options: dict[str, Any], dtype: Any, *given: Any) -> None:
        self.head = operation, options, dtype
        self.is_list = _native.is_list(given[0])
        self.roles: list[tuple[str, bool]] = _native.roles(operation)[: len(given)]
        self.operands = [list(each) if self.is_list and _is_given(each) else each for each in given]
        self.images = self.operands[0] if self.is_list else [given[0]]
        self.first: Any = self.images[0] if self.images else None

    def arrays(self) -> list[tuple[Any, str, bool]]:
        """Each array that the caller gave, with its operand's name and whether that is written."""
        return [
            (array, *role)
            for operand, role in zip(self.operands, self.roles, strict=True)
            if _is_given(operand)
            for array in (operand if self.is_list else [operand])
        ]

    def replace(self, convert: Callable[[Any, str, bool], Array]) -> None:
        for i, (operand, role) in enumerate(zip(self.operands, self.roles, strict=True)):
            if _is_given(operand):
                self.operands[i] = (
                    [convert(array, *role) for array in operand]
                    if self.is_list
                    else convert(operand, *role)
                )

    def run(self) -> Results:
        results: Results = _native.run_directly(*self.head, *self.operands)
        return results


def _is_given(operand: Any) -> bool:
    return operand is not None and operand is not ...


def _deliver(convert: Callable[[Array], Any], result: Any) -> Any:
    """Converts the arrays of a result, and keeps its structure."""
    if isinstance(result, dict):
        return {name: _deliver(convert, column) for name, column in result.items()}
    if isinstance(result, list | tuple):
        return type(result)(_deliver(convert, part) for part in result)
    return result if isinstance(result, int | bytes) else convert(result)


def _run_borrowed(
    call: Call, stream: object, wait_for_consumer: Callable[[], object] | None = None
) -> Results:
    """For arrays on a GPU that come through a protocol. The results are DeviceArrays."""
    work = Work(DEFAULT_STREAM if stream is None else stream_handle(stream) or DEFAULT_STREAM)
    work.wait_for_consumer = wait_for_consumer
    originals: dict[DeviceArray, Any] = {}

    def view(array: Any, name: str, written: bool) -> DeviceArray:
        if not is_on_gpu(array):
            raise ValueError(f"{name} is not on the same device as the image")
        originals[borrowed := borrow(array, work, name, written)] = array
        return borrowed

    call.replace(view)
    try:
        results = call.run()
    finally:
        work.finish(next(iter(originals))._location)
        hold_until(work.fence, originals)
    return tuple(_deliver(lambda array: originals.get(array, array), results))


def _check_jax(jax: Any, call: Call) -> None:
    for _, name, written in call.arrays():
        if written:
            raise TypeError(f"{name} cannot be used with JAX arrays, which do not change")
    for array in call.images:
        if isinstance(array, jax.core.Tracer):
            raise TypeError("image is being traced: call Skerry outside jax.jit")
        if isinstance(array, jax.Array) and len(array.devices()) > 1:
            raise ValueError("image is spread over several devices")
        if array.size >= 2**31 and not jax.config.jax_enable_x64:
            raise OverflowError("image is too large for JAX's 32-bit results: set jax_enable_x64")


def _unwrap(column: Array) -> Array:
    """Nothing about an unsigned image is negative, unless JAX has narrowed it to 32 bits."""
    return column.view("uint32") if column.dtype == "int32" and (column < 0).any() else column


def _run_for_jax(jax: Any, call: Call, stream: object) -> Results:
    _check_jax(jax, call)
    results: Results
    (device,) = call.first.devices()
    if is_on_gpu(call.first):
        # JAX lets go of an array once its readers are queued on its own stream.
        results = _run_borrowed(
            call, stream, lambda: (-jax.numpy.zeros(1, device=device)).block_until_ready()
        )
        results = _deliver(jax.numpy.from_dlpack, results)
    else:
        with following(stream, call.first, ()):
            results = _deliver(partial(jax.device_put, device=device), call.run())
    if call.first.dtype == "uint32" and isinstance(results[-1], dict):
        results = (*results[:-1], _deliver(_unwrap, results[-1]))
    return results


def _takes_background(operation: str) -> bool:
    try:
        _native.run_directly(operation, {"background": None}, None, [])
    except TypeError:
        return False
    return True


def _run_for_pillow(call: Call) -> Results:
    operation, options, _ = call.head
    if _takes_background(operation):
        _native.run_directly(operation, options, None, [])  # checks the options
    elif operation == "compress":
        options = {"binary": False, "background": 0}
    else:
        return call.run()  # which reads each picture as its operand needs
    masks, backgrounds = read_masks(call.images, options)
    call.operands[0] = masks if call.is_list else masks[0]
    results = call.run()
    # These results have the pictures' own values, so each gets its own background back.
    if len(set(backgrounds)) > 1 and operation in ("clean", "expand"):
        for values, own in zip(results[0], backgrounds, strict=True):
            values[values == options["background"]] = own
    return results


def adapt(stream: object, *arguments: Any) -> Results:
    """Runs a call that names a stream, or whose image is not from NumPy, PyTorch or CuPy."""
    call, jax = Call(*arguments), sys.modules.get("jax")
    if jax and isinstance(call.first, jax.Array):
        return _run_for_jax(jax, call, stream)
    if _native.framework_name(call.first) not in ("torch", "cupy") and is_on_gpu(call.first):
        return _run_borrowed(call, stream)
    with following(stream, call.first, (array for array, *_ in call.arrays())):
        return _run_for_pillow(call) if any(map(is_picture, call.images)) else call.run()
