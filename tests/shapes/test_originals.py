"""The recipes of docs/migration.md and compare's scores, against MONAI and nnU-Net themselves."""

import numpy as np
import pytest
import skerry
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

pytestmark = [pytest.mark.filterwarnings("ignore"), pytest.mark.parametrize("seed", range(8))]


def draw(seed, noise=0):
    """Three classes, in a plane or a volume."""
    rng = np.random.default_rng(seed)
    shape = (4, 90, 110) if seed % 2 else (4, 24, 30, 36)
    field = rng.normal(size=shape) + noise * rng.normal(size=shape)
    field[0] += 0.2
    return ndimage.gaussian_filter(field, (0, *[2] * (len(shape) - 1))).argmax(0).astype(np.uint8)


@pytest.mark.parametrize("values", [[2], [1, 3]])
def test_nnunets_largest_component(seed, values):
    module = pytest.importorskip("nnunetv2.postprocessing.remove_connected_components")
    expected = module.remove_all_but_largest_component_from_segmentation(draw(seed), values)
    assert_array_equal(skerry.clean(draw(seed), largest=1, values=values, joint=True), expected)


@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("count", [1, 2])
def test_monais_largest_components(seed, joint, count):
    keep = pytest.importorskip("monai.transforms").KeepLargestConnectedComponent
    transform = keep([1, 3], False, independent=not joint, connectivity=1, num_components=count)
    got = skerry.clean(draw(seed), largest=count, values=[1, 3], joint=joint, connectivity=1)
    assert_array_equal(got, transform(draw(seed)[None])[0])


def test_monais_scores(seed):
    metrics, torch = pytest.importorskip("monai.metrics"), pytest.importorskip("torch")
    truth, prediction = draw(seed), draw(seed, 0.5)
    spacing = [2.5, 0.8, 1.1][: truth.ndim]
    masks = [torch.tensor(np.stack([x == i for i in (1, 2, 3)])[None]) for x in (prediction, truth)]
    shared = {"include_background": True, "spacing": spacing}
    expected = {
        "dice": metrics.compute_dice(*masks),
        "iou": metrics.compute_iou(*masks),
        "hausdorff": metrics.compute_hausdorff_distance(*masks, **shared),
        "hausdorff95": metrics.compute_hausdorff_distance(*masks, percentile=95, **shared),
        "surface_distance": metrics.compute_average_surface_distance(
            *masks, symmetric=True, **shared
        ),
    }
    table = skerry.compare(truth, prediction, spacing)
    for name, column in expected.items():
        assert_allclose(table[name], column[0], 1e-5, err_msg=name)
