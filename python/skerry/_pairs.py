"""contacts, overlap and compare."""

from collections.abc import Sequence
from typing import Any

from ._arrays import Array
from ._native import run


def _table(name: str, stream: object, *images: Any, **settings: Any) -> dict[str, Array]:
    table: dict[str, Array] = run(stream, name, settings, None, *images)[0]
    return table


def contacts(
    labels: Any,
    connectivity: int = 1,
    spacing: float | Sequence[float] | None = None,
    *,
    ndim: int | None = None,
    device: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> dict[str, Array]:
    """A table with a row for each two labels that touch. 0 is the background, and has no rows.

    Its columns are `label_a` < `label_b`, the `num_pairs` of neighbouring pixels, and the `area`
    of the faces that they share, scaled by `spacing`. A batch has `image` before them.

    >>> table = contacts([[1, 1, 2], [0, 3, 2]])
    >>> [table[name].tolist() for name in ("label_a", "label_b", "num_pairs")]
    [[1, 1, 2], [2, 3, 3], [1, 1, 1]]
    """
    where = {"ndim": ndim, "device": device, "threads": threads}
    return _table("contacts", stream, labels, connectivity=connectivity, spacing=spacing, **where)


def overlap(
    a: Any,
    b: Any,
    *,
    ndim: int | None = None,
    device: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> dict[str, Array]:
    """A table with a row for each label of `a` and label of `b` that share pixels, but for 0.

    Its columns are `label_a`, `label_b`, the shared `num_pixels`, and the `iou` of the two whole
    objects. A batch has `image` before them.

    >>> overlap([1, 1, 1, 0, 2], [0, 7, 7, 7, 0])["iou"].tolist()
    [0.5]
    """
    return _table("overlap", stream, a, b, ndim=ndim, device=device, threads=threads)


def compare(
    truth: Any,
    prediction: Any,
    spacing: float | Sequence[float] | None = None,
    instances: bool = False,
    iou: float = 0.5,
    connectivity: int | None = None,
    *,
    ndim: int | None = None,
    device: str | None = None,
    threads: int | None = None,
    stream: object = None,
) -> dict[str, Array]:
    """Scores a segmentation, with a row for each class that either image has.

    The columns are `value`, `dice`, `iou`, and MONAI's `hausdorff`, `hausdorff95` and
    `surface_distance`, which are infinite for a class that one image lacks. A class's components
    match where their IoU is above `iou`, which gives `true_positives`, `false_positives`,
    `false_negatives`, `f1` and `panoptic_quality`. A batch has `image` before them.

    With `instances`, each value is an object, and the whole foreground is the one class.

    >>> table = compare([1, 1, 1, 0, 2], [0, 1, 1, 0, 0])
    >>> table["dice"].tolist(), table["hausdorff"].tolist()
    ([0.8, 0.0], [1.0, inf])
    """
    scoring = {"spacing": spacing, "instances": instances, "iou": iou, "connectivity": connectivity}
    where = {"ndim": ndim, "device": device, "threads": threads}
    return _table("compare", stream, truth, prediction, **scoring, **where)
