"""Checks Skerry's results on the CPU, then times it beside OpenCV, cc3d, SciPy and scikit-image."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial

import cases
import cc3d
import cv2
import numpy as np
import skerry
from report import print_heading, print_row
from scipy import ndimage
from skimage import measure

Call = Callable[[], object]
Inputs = dict[str, np.ndarray]


def rates(pixels: int, calls: list[Call]) -> list[float]:
    """Mpixel/s, from the best of 5 rounds in which the calls take turns for 20 ms each."""
    best = [float("inf")] * len(calls)
    for _ in range(5):
        for i, call in enumerate(calls):
            deadline = (now := time.perf_counter()) + 0.02
            while (start := now) < deadline:
                call()
                best[i] = min(best[i], (now := time.perf_counter()) - start)
    return [pixels / seconds / 1e6 for seconds in best]


def compare(
    title: str, names: list[str], inputs: Inputs, calls: Callable[[np.ndarray], list[Call]]
) -> None:
    """The first call is Skerry's and the second its fastest peer's."""
    if not inputs:
        return
    print_heading(f"{title}, in Mpixel/s", ["Input", "Ratio", "Skerry", *names])
    ratios = []
    for name, image in inputs.items():
        measured = rates(image.size, calls(image))
        ratios.append(measured[0] / measured[1])
        print_row([name, ratios[-1], *measured])
    print_row(["Geometric mean", statistics.geometric_mean(ratios), *[None] * (len(names) + 1)])


def checked(image: np.ndarray) -> np.ndarray:
    labels = skerry.label(image).labels
    assert np.array_equal(labels, measure.label(image))
    return np.asarray(labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=1, help="for Skerry and OpenCV; default 1")
    threads = parser.parse_args().threads
    cv2.setNumThreads(threads)
    label = partial(skerry.label, threads=threads)

    def reusing(image: np.ndarray) -> list[Call]:
        out = checked(image)
        return [
            partial(label, image, binary=True, out=out),
            partial(cv2.connectedComponents, image, out, 8),
            partial(label, image, out=out),
            partial(np.copyto, out, image),
        ]

    def fresh(image: np.ndarray) -> list[Call]:
        return [
            partial(label, image, binary=True),
            partial(cv2.connectedComponents, image),
            partial(cc3d.connected_components, image, out_dtype=np.uint32, binary_image=True),
            partial(ndimage.label, image, np.ones((3, 3))),
            partial(measure.label, image),
        ]

    def by_value(image: np.ndarray) -> list[Call]:
        checked(image)
        return [
            partial(label, image),
            partial(cc3d.connected_components, image, out_dtype=np.uint32),
            partial(measure.label, image),
            partial(skerry.clean, image, min_size=50, fill_holes=True, threads=threads),
        ]

    def with_table(image: np.ndarray) -> list[Call]:
        out = checked(image)
        areas = cv2.connectedComponentsWithStats(image)[2][1:, cv2.CC_STAT_AREA]
        assert np.array_equal(np.sort(skerry.measure(image)["area"]), np.sort(areas))
        return [
            partial(label, image, binary=True, out=out, measure=True),
            partial(cv2.connectedComponentsWithStats, image, out),
        ]

    real = cases.real_inputs("masks")
    masks = {name: image for name, image in real.items() if not name.startswith("multi")}
    class_maps = {name: image for name, image in real.items() if name not in masks}
    generated = {name: cases.IMAGES[name]() for name in ("blobs-2k", "noise50-g1-2k", "snake-2k")}
    class_map = {"classes-2k": cases.CLASS_MAPS["classes-2k"]()}
    reused = ["OpenCV", "Skerry by value", "Floor"]
    valued = ["cc3d", "scikit-image", "Skerry clean"]
    print(f"{threads} thread(s); OpenCV {cv2.__version__}")
    compare("Real masks, reused output", reused, masks, reusing)
    compare("Generated masks, reused output", reused, generated, reusing)
    compare(
        "Masks, fresh output",
        ["OpenCV", "cc3d", "SciPy", "scikit-image"],
        masks or generated,
        fresh,
    )
    compare("Class maps, fresh output", valued, class_maps or class_map, by_value)
    compare("Volumes, fresh output", valued, cases.real_inputs("volumes"), by_value)
    compare("Labels and table, reused output", ["OpenCV"], masks or generated, with_table)


if __name__ == "__main__":
    main()
