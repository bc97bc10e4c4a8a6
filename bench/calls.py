"""What one small call costs from Python: beside OpenCV on the host, and the C call on a GPU."""

import importlib
import importlib.util
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import Any

import cases
import cv2
import skerry
from report import print_heading, print_row
from skerry._batch import Batch


def microseconds(call: Callable[[], object], settle: Callable[[], object] = bool) -> float:
    """The host's time for a call: the best of 200 samples of 50, with the GPU idle before each."""
    best = float("inf")
    for _ in range(200):
        settle()
        start = time.perf_counter()
        for _ in range(50):
            call()
        best = min(best, time.perf_counter() - start)
    return best / 50 * 1e6


def microseconds_each(function: Callable[[Any], object], inputs: list[Any]) -> float:
    return microseconds(partial(next, map(function, cycle(inputs))))


def time_on_gpu(name: str, image: Any, settle: Callable[[], object]) -> None:
    """The C call is timed through the extension alone, with everything allocated beforehand."""
    labels, count = skerry.label(image)
    batch = Batch(image)
    assert batch.gpu and batch.gpu[1]
    workspace = batch.gpu[1](image, 1 << 20)
    gpu = batch.gpu[0], lambda *_: workspace, image
    arrays = batch.described, batch.describe([labels], "out"), batch.describe([count], "count")
    calls: list[Callable[[], object]] = [
        partial(skerry.label, image),
        partial(skerry.label, image, out=labels),
        partial(skerry._native.label, *arrays, {}, gpu, None),
    ]
    print_row([name, *(microseconds(call, settle) for call in calls)])


def main() -> None:
    makers = {
        "blobs": partial(cases.blobs, (32, 32), 2),
        "noise": partial(cases.noise, (32, 32), 0.5),
    }
    images = {name: make(seed=0) for name, make in makers.items()}
    print_heading(
        "32x32 on the host, in microseconds", ["Input", "Skerry", "OpenCV", "OpenCV, one thread"]
    )
    for name, make in makers.items():
        # The processor learns the branches of an image that is repeated.
        for title, count in ((f"{name}, repeated", 1), (f"{name}, all different", 1000)):
            inputs = [make(seed=seed) for seed in range(count)]
            times = [microseconds_each(skerry.label, inputs)]
            for threads in (-1, 1):
                cv2.setNumThreads(threads)
                times.append(microseconds_each(cv2.connectedComponents, inputs))
            print_row([title, *times])

    if len(skerry.devices()) > 1 and all(map(importlib.util.find_spec, ("cupy", "torch"))):
        cupy, torch = map(importlib.import_module, ("cupy", "torch"))
        print_heading("32x32 on a GPU, in microseconds", ["Array", "Skerry", "With `out`", "C"])
        time_on_gpu("CuPy", cupy.asarray(images["blobs"]), torch.cuda.synchronize)
        time_on_gpu("PyTorch", torch.from_numpy(images["blobs"]).cuda(), torch.cuda.synchronize)


if __name__ == "__main__":
    main()
