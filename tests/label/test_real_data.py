"""Real masks and volumes, from the folder that SKERRY_DATA names."""

import re

import numpy as np
import skerry
from numpy.testing import assert_allclose, assert_array_equal
from skimage import io, measure

NPP_COUNTS = {
    "teapot": (155_343, 155_930),
    "CT_skull": (407, 585),
    "PCB_METAL": (3_732, 4_481),
    "PCB2": (1_202, 2_864),
    "PCB": (1_436, 1_587),
}


def test_masks_equal_scikit_image(place, data):
    paths = sorted(data.glob("masks/*.png"))
    assert paths
    for path in paths:
        image = io.imread(path)
        for reach in (1, 2):
            labels, _ = place.label(image, connectivity=reach)
            assert np.array_equal(labels, measure.label(image, connectivity=reach)), path.name


def test_volumes_equal_scikit_image(place, data):
    paths = sorted(data.glob("volumes/*.npz"))
    assert paths
    for path in paths:
        volume = next(iter(np.load(path).values()))
        for reach in (1, 2, 3):
            expected = measure.label(volume, connectivity=reach)
            assert np.array_equal(place.label(volume, connectivity=reach)[0], expected), path.name
        table = place.measure(volume)
        for name, column in measure.regionprops_table(
            expected, None, ["area", "bbox", "centroid"]
        ).items():
            assert_allclose(table[name], column, rtol=1e-12)


def test_touching_objects_stay_apart(place, data):
    image = io.imread(data / "masks/multi_nuclei_instances_dsb.png")
    assert place.label(image)[1] == 125
    assert place.label(image, binary=True)[1] == 102


def test_npp_samples_as_one_batch(place, data):
    images = []
    for name in NPP_COUNTS:
        (path,) = data.glob(f"npp/{name}_[0-9]*.raw")
        width, height = map(int, re.findall(r"(\d+)x(\d+)", path.name)[0])
        images.append(place.put(np.fromfile(path, np.uint8, width * height).reshape(height, width)))
    for column, connectivity in enumerate((8, 4)):
        counts = skerry.label(
            images, background="none", connectivity=connectivity, **place.options
        ).count
        assert_array_equal(place.get(counts), [pair[column] for pair in NPP_COUNTS.values()])
