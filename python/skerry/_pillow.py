"""Pillow's images, read by the rules that the command has for their files."""

import re
import sys
from typing import Any

import numpy as np

from . import _native

_CONVERSIONS = {"La": "LA", "RGBa": "RGBA"} | dict.fromkeys(
    ["RGBX", "CMYK", "YCbCr", "LAB", "HSV"], "RGB"
)
_BRIGHTNESSES = ("intensity", "heights")
"""The operands that hold no classes."""
_MODES = {None: 0, True: 1, False: 2}  # `binary` as a skerry_mode
_SPELLINGS = {
    r" \(a number or otsu\)| T or otsu| T\b": "",
    "--threshold": "threshold",
    "--binary": "binary=True",
    "--by-value": "binary=False",
}


def is_picture(image: Any) -> bool:
    return "PIL.Image" in sys.modules and isinstance(image, sys.modules["PIL.Image"].Image)


def _palette(image: Any) -> bytes | None:
    if image.mode not in ("P", "PA") or not (colours := image.getpalette("RGBA")):
        return None
    palette, clear = bytearray(colours), image.info.get("transparency", b"")
    alphas = {clear: 0} if isinstance(clear, int) else dict(enumerate(clear))
    for entry in alphas.keys() & range(len(palette) // 4):
        palette[4 * entry + 3] = alphas[entry]
    return bytes(palette)


def _describe(image: Any) -> tuple[Any, ...]:
    """What python/ext/picture.c reads."""
    samples = np.asarray(image.convert(mode) if (mode := _CONVERSIONS.get(image.mode)) else image)
    samples = np.ascontiguousarray(samples, samples.dtype.newbyteorder("="))
    key = None if image.mode in ("P", "PA") else image.info.get("transparency")
    if image.mode == "1":  # Pillow's white is 255
        samples, key = samples.view(np.uint8) != 0, key and 1
    is_lossy = image.format in ("JPEG", "MPO") or "jpeg" in str(image.info.get("compression"))
    return (
        samples,
        samples.dtype,
        (image.height, image.width, 1 if samples.ndim == 2 else samples.shape[2]),
        _palette(image),
        key is not None,
        np.broadcast_to(key or 0, 3).tolist(),
        is_lossy,
    )


def _interpret(image: Any, *asked: object) -> tuple[Any, int | None]:
    description = _describe(image)
    try:
        values, dtype, background = _native.interpret_picture(description, *asked)
    except ValueError as error:
        cause = str(error)
        for command, ours in _SPELLINGS.items():
            cause = re.sub(command, ours, cause)
        raise ValueError(f"the picture cannot be used as it is: {cause}") from None
    return np.frombuffer(values, dtype).reshape(image.height, image.width), background


def read_operand(image: Any, name: str) -> Any:
    """A picture that no option describes: brightnesses, or classes with 0 for none."""
    if name in _BRIGHTNESSES:
        return _interpret(image)[0]
    (values,), (background,) = read_masks([image], {"binary": False})
    if name == "mask":
        return values != background
    if background:
        raise ValueError(f"{name} has black on transparency, which has no value but 0")
    return values


def read_masks(images: list[Any], options: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """Arrays of one type, and the background of each. `options` change to suit them.

    Black on transparency is an object, so such a picture has a background of its own. Where those
    differ, all give way to one value that no picture has.
    """
    binary, thresholded = options.get("binary"), options.get("threshold") is not None
    mode = _MODES[None if binary is None else bool(binary)]
    asked = thresholded, options.get("invert"), mode, options.get("background")
    read = [_interpret(i, asked) if is_picture(i) else (np.asarray(i), None) for i in images]
    arrays, backgrounds = [array for array, _ in read], [own or 0 for _, own in read]
    dtype = np.result_type(*arrays)
    if dtype.kind == "f" and not (mode or thresholded or options.get("invert")):
        options["binary"] = False
    if len(set(backgrounds)) == 1:
        if backgrounds[0]:
            options["background"] = backgrounds[0]
        return [array.astype(dtype, copy=False) for array in arrays], backgrounds
    spare = options["background"] = 1 + max(int(array.max(initial=0)) for array in arrays)
    dtype = np.result_type(dtype, np.min_scalar_type(spare))
    shared = [
        np.where(array == own, dtype.type(spare), array.astype(dtype))
        for array, own in zip(arrays, backgrounds, strict=True)
    ]
    return shared, backgrounds
