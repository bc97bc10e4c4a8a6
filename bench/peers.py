"""What a user of OpenCV, cc3d, SciPy, scikit-image or fastremap would write for each of our calls.

Each function gives the candidates that apply to one image, with any conversion that they need.
"""

import importlib
import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np
from scipy import ndimage
from skimage import measure as skimage_measure
from skimage import segmentation

Options = dict[str, Any]
Peers = dict[str, Callable[[np.ndarray], Any]]

NEIGHBOURS = {2: [4, 8], 3: [6, 18, 26]}


def optional(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


cc3d, fastremap = optional("cc3d"), optional("fastremap")


def masked(mask: Callable[[np.ndarray], Any], image: np.ndarray) -> Any:
    return image * mask(image)


def largest_by_value(label: Callable[[np.ndarray], Any], image: np.ndarray) -> Any:
    labels = label(image)
    areas = np.bincount(labels.ravel("K"))
    values = np.zeros(len(areas), image.dtype)
    values[labels] = image
    ranked = np.lexsort((-areas, values))
    kept = np.zeros(len(areas), bool)
    kept[ranked[np.append(True, np.diff(values[ranked]) != 0)]] = True
    return renumbered(kept).take(labels)


def renumbered(kept: np.ndarray) -> np.ndarray:
    kept[0] = False
    return np.asarray(kept.cumsum(dtype=np.int32) * kept)


class Problem:
    """The labelling that `options` ask for, on images like `sample`."""

    def __init__(self, sample: np.ndarray, options: Options) -> None:
        self.axes = sample.ndim
        self.threshold = options.get("threshold")
        self.binary = bool(options.get("binary")) or self.threshold is not None
        self.neighbours = options.get("connectivity", NEIGHBOURS[self.axes][-1])
        self.reach = NEIGHBOURS[self.axes].index(self.neighbours) + 1
        self.structure = ndimage.generate_binary_structure(self.axes, self.reach)
        self.suits_opencv = self.binary and self.axes == 2

    def pixels(self, image: np.ndarray) -> np.ndarray:
        """As a type that every peer takes. The floats that we label by value are whole numbers."""
        if self.threshold is not None:
            return np.asarray(image > self.threshold).view(np.uint8)
        if image.dtype == np.float16:
            return image.astype(np.uint8)
        return image.view(np.uint8) if image.dtype == bool else image

    def reference(self, image: np.ndarray) -> np.ndarray:
        """Labels in Skerry's order."""
        if self.binary:
            return np.asarray(ndimage.label(self.pixels(image), self.structure)[0])
        return np.asarray(skimage_measure.label(image.astype(int), connectivity=self.reach))

    def with_cc3d(self, image: np.ndarray, **options: Any) -> Any:
        return cc3d.connected_components(
            self.pixels(image),
            connectivity=self.neighbours,
            binary_image=self.binary,
            out_dtype=np.uint32,
            **options,
        )

    def with_statistics(self, image: np.ndarray) -> Any:
        return cv2.connectedComponentsWithStats(self.pixels(image), connectivity=self.neighbours)

    def label(self) -> Peers:
        peers: Peers = {"SciPy" if self.binary else "scikit-image": self.reference}
        if cc3d:
            peers["cc3d"] = self.with_cc3d
        if self.suits_opencv:
            peers["OpenCV"] = lambda image: cv2.connectedComponents(
                self.pixels(image), connectivity=self.neighbours
            )[1]
        return peers

    def wrap(self) -> Peers:
        return {"cc3d": lambda image: self.with_cc3d(image, periodic_boundary=True)} if cc3d else {}

    def measure(self) -> Peers:
        """Areas, boxes and centroids."""
        if self.suits_opencv:
            return {"OpenCV": self.with_statistics}
        if not cc3d:
            return {}
        return {"cc3d": lambda image: cc3d.statistics(self.with_cc3d(image), True)}

    def filtered(self, table_of: Callable[[np.ndarray], np.ndarray]) -> Peers:
        """Labels, and looks each label up in a table that is made from the areas."""

        def counting(label: Callable[[np.ndarray], Any]) -> Callable[[np.ndarray], Any]:
            def run(image: np.ndarray) -> Any:
                labels = label(image)
                return table_of(np.bincount(labels.ravel("K"))).take(labels)

            return run

        def with_opencv(image: np.ndarray) -> Any:
            _, labels, statistics, _ = self.with_statistics(image)
            return table_of(statistics[:, cv2.CC_STAT_AREA]).take(labels)

        peers = {f"{name}, NumPy": counting(label) for name, label in self.label().items()}
        return peers | ({"OpenCV": with_opencv} if self.suits_opencv else {})

    def min_size(self, least: int) -> Peers:
        return self.filtered(lambda areas: renumbered(areas >= least))

    def clean(self, least: int) -> Peers:
        def keeping(areas: np.ndarray) -> np.ndarray:
            kept = areas >= least
            kept[0] = False
            return kept

        peers = self.filtered(keeping)
        if self.binary:
            return peers
        return {name: partial(masked, mask) for name, mask in peers.items()}

    def largest(self) -> Peers:
        """The largest component of each value."""

        def choosing(areas: np.ndarray) -> np.ndarray:
            table = np.zeros(len(areas), np.int32)
            table[1:][areas[1:].argmax() if len(areas) > 1 else []] = 1
            return table

        if self.binary:
            return self.filtered(choosing)
        return {f"{name}, NumPy": partial(largest_by_value, f) for name, f in self.label().items()}

    def holes(self) -> Peers:
        def flooding(image: np.ndarray) -> Any:
            outside = cv2.copyMakeBorder(self.pixels(image), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
            cv2.floodFill(outside, None, (0, 0), 2)
            return outside[1:-1, 1:-1] != 2

        def labelling(image: np.ndarray) -> Any:
            labels = ndimage.label(np.pad(self.pixels(image), 1) == 0)[0]
            return labels[(slice(1, -1),) * self.axes] != 1

        return {"SciPy": labelling} | ({"OpenCV": flooding} if self.suits_opencv else {})


def compress() -> Peers:
    if fastremap:
        return {"fastremap": fastremap.renumber}
    return {
        "NumPy": lambda labels: np.unique(labels, return_inverse=True),
        "scikit-image": segmentation.relabel_sequential,
    }
