"""Inputs that make a GPU change its method give what the CPU gives."""

import numpy as np
import pytest
import skerry


def patches(shape, values, grain, dtype=np.uint8):
    """Boxes of random values, with specks among them."""
    random = np.random.default_rng(0)
    image = random.choice(values, [length // grain + 1 for length in shape])
    image = image[np.ix_(*(np.arange(length) // grain for length in shape))]
    specks = random.random(shape) < 0.02
    return np.where(specks, random.choice(values, shape), image).astype(dtype)


@pytest.fixture
def gpu_place(place):
    if place.options.get("device") == "cpu":
        pytest.skip("the CPU is the reference")
    return place


def assert_same_labels(place, image, **options):
    labels, count = place.label(image, **options)
    expected = skerry.label(image, device="cpu", **options)
    np.testing.assert_array_equal(labels, expected.labels)
    np.testing.assert_array_equal(count, expected.count)


def assert_same_table(place, image, intensity=None, **options):
    table = place.measure(image, intensity, **options)
    expected = skerry.measure(image, intensity=intensity, device="cpu", **options)
    assert table.keys() == expected.keys()
    for name, column in expected.items():
        np.testing.assert_array_equal(table[name], column, name)


@pytest.mark.parametrize("shape", [(9001,), (3, 3001), (10, 1100), (3, 3, 1100)])
@pytest.mark.parametrize("binary", [False, True])
def test_a_few_long_rows(gpu_place, shape, binary):
    image = patches(shape, [0, 1, 2], 3)
    assert_same_labels(gpu_place, image, binary=binary, wrap=len(shape) - 1)
    assert_same_table(gpu_place, image, image, binary=binary)


@pytest.mark.parametrize("values", [[0, 1], [0, 255], [0, 1, 255], [0, 254, 255], [0, 128]])
def test_masks_by_value(gpu_place, values):
    assert_same_labels(gpu_place, patches((40, 300), values, 37))
    assert_same_labels(gpu_place, patches((4, 9, 288), values, 3))


@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64"])
@pytest.mark.parametrize("connectivity", [6, 18, 26])
@pytest.mark.parametrize("grain", [1, 7])
def test_volumes_by_value(gpu_place, dtype, connectivity, grain):
    image = patches((3, 35, 264), [0, 1, 2, 3], grain, dtype)
    assert_same_labels(gpu_place, image, connectivity=connectivity)


@pytest.mark.parametrize("largest", [1, 2, 32, 33])
@pytest.mark.parametrize("binary", [False, True])
def test_largest_among_many(gpu_place, largest, binary):
    image = patches((2, 50, 70), [0, 0, 0, 0, 1, 2], 1)
    assert_same_labels(gpu_place, image, ndim=2, largest=largest, binary=binary)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32"])
@pytest.mark.parametrize("options", [{}, {"min_size": 2}, {"largest": 3}, {"binary": True}])
def test_a_row_for_each_value(gpu_place, dtype, options):
    image = patches((3, 20, 70), range(-40, 40), 2, dtype)
    assert_same_table(gpu_place, image, ndim=2, connected=False, **{"binary": False, **options})
