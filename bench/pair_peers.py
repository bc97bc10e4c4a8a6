"""What a user would write for contacts, overlap and compare, with NumPy and SciPy or with CuPy."""

from functools import partial
from typing import Any

import numpy as np
from method import cupy
from peers import Peers, Problem, cc3d, cupy_ndimage
from scipy import ndimage


def count_pairs(xp: Any, a: Any, b: Any) -> Any:
    keys, counts = xp.unique(a.astype("int64") << 32 | b.astype("int64"), return_counts=True)
    return keys >> 32, keys & 0xFFFFFFFF, counts


def count_contacts(xp: Any, labels: Any) -> Any:
    lows, highs = [], []
    for axis in range(labels.ndim):
        before = (slice(None),) * axis
        a, b = labels[(*before, slice(-1))], labels[(*before, slice(1, None))]
        touching = (a != b) & (a != 0) & (b != 0)
        a, b = a[touching], b[touching]
        lows.append(xp.minimum(a, b))
        highs.append(xp.maximum(a, b))
    return count_pairs(xp, xp.concatenate(lows), xp.concatenate(highs))


def score(xp: Any, filters: Any, truth: Any, prediction: Any) -> Any:
    """Each class is cropped to its box, as MONAI does."""
    rows = []
    for value in range(1, int(max(truth.max(), prediction.max())) + 1):
        a, b = truth == value, prediction == value
        if not (a.any() and b.any()):
            continue
        either, axes = a | b, set(range(a.ndim))
        spans = [xp.flatnonzero(either.any(tuple(axes - {axis}))) for axis in sorted(axes)]
        box = tuple(slice(int(span[0]), int(span[-1]) + 1) for span in spans)
        a, b = a[box], b[box]
        edges = [mask ^ filters.binary_erosion(mask) for mask in (a, b)]
        gaps = [filters.distance_transform_edt(~edges[1 - i])[edges[i]] for i in (0, 1)]
        own, other = (filters.label(mask, xp.ones((3,) * a.ndim))[0] for mask in (a, b))
        first, second, shared = count_pairs(xp, own[a & b], other[a & b])
        both = xp.bincount(own.ravel())[first] + xp.bincount(other.ravel())[second]
        pooled = xp.concatenate(gaps)
        percentile = max(xp.percentile(each, 95) for each in gaps)
        dice = 2 * shared.sum() / (a.sum() + b.sum())
        rows.append((dice, pooled.max(), percentile, pooled.mean(), (3 * shared > both).sum()))
    return rows


def contacts(problem: Problem) -> Peers:
    faces = 2 * problem.axes
    return {"cc3d": partial(cc3d.contacts, connectivity=faces)}


def overlap(problem: Problem) -> Peers:
    return {"np.unique": partial(count_pairs, np, b=problem.call.args[1])}


def compare(problem: Problem) -> Peers:
    return {"SciPy": partial(score, np, ndimage, prediction=problem.call.args[1])}


def gpu_contacts(problem: Problem) -> Peers:
    return {"CuPy": partial(count_contacts, cupy, problem.whole)}


def gpu_overlap(problem: Problem) -> Peers:
    return {"CuPy": partial(count_pairs, cupy, *problem.call.args)}


def gpu_compare(problem: Problem) -> Peers:
    return {"CuPy": partial(score, cupy, cupy_ndimage, *problem.call.args)}
