"""What a user would write for the columns that are asked for by name."""

from typing import Any

import cv2
from peers import Peers, Problem, skimage_measure


def regionprops(problem: Problem) -> Peers:
    def tabulate(image: Any) -> Any:
        labels, options = skimage_measure.label(image), problem.options
        columns = ["label", "area", "bbox", "centroid", *options["columns"]]
        return skimage_measure.regionprops_table(labels, options.get("intensity"), columns)

    return {"scikit-image": tabulate}


def contours(problem: Problem) -> Peers:
    def loop(image: Any) -> Any:
        found, _ = cv2.findContours(image, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        return [
            (
                cv2.arcLength(each, True),
                cv2.contourArea(cv2.convexHull(each)),
                cv2.minAreaRect(each),
            )
            for each in found
        ]

    return {"OpenCV": loop}
