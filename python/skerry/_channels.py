"""A dict of intensity images, as the channels of one."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

from . import _native
from ._arrays import Array, coerce
from ._streams import following


def _stack(images: Sequence[Any], stream: object) -> Array:
    jax = sys.modules.get("jax")
    if jax and isinstance(images[0], jax.Array):
        return jax.numpy.stack(images, -1)
    arrays = [coerce(image, "intensity", False) for image in images]
    frameworks = {_native.framework_name(array) for array in arrays}
    if len(frameworks) > 1 or not frameworks <= {"numpy", "torch", "cupy"}:
        raise TypeError("a dict of intensities must hold arrays of one framework")
    if len({tuple(array.shape) for array in arrays}) > 1:
        raise ValueError("the images in a dict of intensities differ in shape")
    framework = sys.modules[frameworks.pop()]
    with following(stream, arrays[0], arrays):
        # Frameworks differ in how they promote mixed types, and some would round.
        if len({array.dtype for array in arrays}) > 1:
            arrays = [framework.asarray(array, dtype=framework.float64) for array in arrays]
        return framework.moveaxis(framework.stack(arrays), 0, -1)


def with_channels(intensity: Any, options: dict[str, Any], stream: object) -> Any:
    """Anything but a dict stays as it is. `options` get the names."""
    if not isinstance(intensity, Mapping):
        return intensity
    if not intensity:
        raise ValueError("intensity is an empty dict")
    options["channel_names"] = ",".join(map(str, intensity))
    images = list(intensity.values())
    if _native.is_list(images[0]):
        return [_stack(each, stream) for each in zip(*images, strict=True)]
    return _stack(images, stream)
