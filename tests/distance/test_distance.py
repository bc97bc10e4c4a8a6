"""distance and expand: known cases, seeded comparisons with SciPy and edt, and bad input."""

import edt
import numpy as np
import pytest
import skerry
from hypothesis import given
from hypothesis import strategies as st
from label.test_oracles import images, seeded
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import morphology, segmentation

THICK = images(grains=(1, 3, 20, 70))
SPACINGS = [None, 0.25, (5, 1, 1), (0.5, 0.1, 0.1), (0.7, 0.3, 0.3), (2.5013, 0.97656, 1.12347)]


def spacing_for(image, spacing):
    return spacing[: image.ndim] if isinstance(spacing, tuple) else spacing


def with_a_zero(image):
    image.flat[image.size // 3] = 0
    return image


def test_no_background(place):
    ones = np.ones((3, 3), np.uint8)
    distances, nearest = place("distance", ones, indices=True)
    assert np.isposinf(distances).all()
    assert_array_equal(nearest, np.full((2, 3, 3), -1))
    assert (place("distance", ones, squared=True, dtype="int32") == 2**31 - 1).all()
    assert np.isneginf(place("distance", 0 * ones, signed=True)).all()
    assert place("distance", ones, border=True).tolist() == [[1, 1, 1], [1, 2, 1], [1, 1, 1]]


def test_another_value_in_the_last_pixel(place):
    image = np.full((3, 3), 4, np.uint8)
    image[2, 2] = 9
    assert place("distance", image, squared=True).tolist() == [[8, 5, 4], [5, 2, 1], [4, 1, 1]]


def test_spacing_below_one(place):
    image = np.ones((3, 5, 5), np.uint8)
    image[1, 2, 2] = 0
    distances = place("distance", image, spacing=(0.5, 0.1, 0.1))
    assert_allclose(distances[[1, 0, 0], [2, 2, 0], [0, 2, 0]], [0.2, 0.5, 0.574456], 1e-6)


@pytest.mark.parametrize("turned", [False, True])
def test_coordinates_past_16_bits(place, turned):
    image = np.ones((2, 70_000), np.uint8)
    image[0, 0] = 0
    distances = place("distance", image.T.copy() if turned else image)
    assert_array_equal((distances.T if turned else distances)[0], np.arange(70_000))


@seeded
@given(THICK, st.sampled_from(SPACINGS), st.sampled_from(["float32", "float64"]))
def test_a_mask_equals_scipy(place, image, spacing, dtype):
    spacing = spacing_for(image, spacing)
    expected = ndimage.distance_transform_edt(with_a_zero(image), spacing)
    distances = place("distance", image, binary=True, spacing=spacing, dtype=dtype)
    assert distances.dtype == dtype
    if spacing is None:
        assert_array_equal(distances, expected.astype(dtype))
    else:
        assert_allclose(distances, expected, 3e-7 if dtype == "float32" else 1e-9)


@seeded
@given(THICK, st.sampled_from(SPACINGS[:1] + SPACINGS[2:]), st.booleans())
def test_values_equal_edt(place, image, spacing, border):
    spacing = spacing_for(with_a_zero(image), spacing)
    steps = spacing[0] if spacing and image.ndim == 1 else spacing
    expected = edt.edt(image, steps, black_border=border)
    assert_allclose(place("distance", image, spacing=spacing, border=border), expected, 1e-4)


@seeded
@given(THICK, st.sampled_from(SPACINGS))
def test_signs_and_indices(place, image, spacing):
    spacing = spacing_for(with_a_zero(image), spacing)
    image.flat[-1] = 1
    distances, nearest = place("distance", image, spacing=spacing, signed=True, indices=True)
    outside = ndimage.distance_transform_edt(image == 0, spacing)
    assert_allclose(distances, skerry.distance(image, spacing=spacing) - outside, 3e-7)
    assert nearest.shape == (image.ndim, *image.shape)
    assert (image[tuple(nearest)] != image).all()
    ways = np.moveaxis(nearest - np.indices(image.shape), 0, -1) * (spacing or 1)
    assert_allclose(np.linalg.norm(ways, axis=-1), abs(distances), 3e-7)


def test_a_tie_goes_to_the_earlier_pixel(place):
    image = np.zeros((5, 5, 5), np.int32)
    sites = [(0, 2, 2), (2, 0, 2), (2, 2, 0), (2, 2, 4), (2, 4, 2), (4, 2, 2)]
    for value, site in reversed(list(enumerate(sites, 1))):
        image[site] = value
        assert tuple(place("distance", image == 0, indices=True)[1][:, 2, 2, 2]) == site
        assert place("expand", image, 2)[2, 2, 2] == value


@seeded
@given(images(most=40, grains=(3, 20)), st.sampled_from([0, -1]))
def test_a_periodic_axis_is_like_three_copies(place, image, axis):
    length = image.shape[axis]
    tiled = skerry.distance(np.concatenate([image] * 3, axis))
    assert_array_equal(
        place("distance", image, wrap=axis), tiled.take(range(length, 2 * length), axis)
    )


@seeded
@given(THICK, st.sampled_from([0, 1, 2**0.5, 13**0.5, 5, 40, np.inf]))
def test_expanding_equals_scikit_image_but_for_ties(place, image, radius):
    image.flat[0] = 1
    grown = place("expand", image, radius)
    distances, nearest = skerry.distance(image == 0, indices=True, dtype="float64")
    assert grown.dtype == image.dtype
    assert_array_equal(grown, image[tuple(nearest)] * (distances <= radius))
    assert_array_equal(grown > 0, segmentation.expand_labels(image, radius) > 0)


@seeded
@given(images(axes=(2,), grains=(3, 20)), st.integers(1, 6), st.booleans())
def test_masks_are_dilated_and_eroded_by_a_ball(place, image, radius, border):
    mask, ball = image > 0, morphology.disk(radius)
    assert_array_equal(place("expand", mask, radius), ndimage.binary_dilation(mask, ball))
    eroded = ndimage.binary_erosion(mask, ball, border_value=not border)
    assert_array_equal(place("expand", mask, -radius, border=border), eroded)
    stays = skerry.distance(image, border=border) > radius
    assert_array_equal(place("expand", image, -radius, border=border), image * stays)


def test_a_distance_that_is_a_multiple_of_the_spacing_is_included(place):
    assert place("expand", np.array([5, 0, 0, 0, 0]), 0.3, 0.1).tolist() == [5, 5, 5, 5, 0]


def test_other_backgrounds(place):
    row = np.array([9, 9, 4, 4, 4, 9, 9])
    assert place("expand", row, 1, background=9).tolist() == [9, 4, 4, 4, 4, 4, 9]
    assert place("expand", row, -1, background=9).tolist() == [9, 9, 9, 4, 9, 9, 9]
    assert place("distance", row, background="none").tolist() == [2, 1, 1, 2, 1, 1, 2]
    assert place("expand", row == 9, -1, invert=True).tolist() == [1, 1, 1, 0, 1, 1, 1]
    assert place("distance", np.array([0.9, np.nan, 0.6]), threshold=0.5).tolist() == [1, 0, 1]


def test_batches_and_lists(place):
    stack = np.random.default_rng(0).random((2, 3, 20, 40)) < 0.9
    each = [skerry.distance(image, indices=True) for image in stack.reshape(6, 20, 40)]
    distances, nearest = place("distance", stack, ndim=2, indices=True)
    assert_array_equal(distances.reshape(6, 20, 40), [pair[0] for pair in each])
    assert_array_equal(nearest.reshape(2, 6, 20, 40), np.stack([pair[1] for pair in each], 1))
    mixed = [stack[0], stack[1, 0, 0], stack[0, 0, :0]]
    listed, indices = skerry.distance([*map(place.put, mixed)], indices=True, **place.options)
    for image, got, found in zip(mixed, listed, indices, strict=True):
        assert_array_equal(place.get(got), skerry.distance(image))
        assert_array_equal(place.get(found), skerry.distance(image, indices=True)[1])
    assert skerry.distance([]) == []


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        *(({"spacing": x}, ValueError, "positive and finite") for x in (0, -1, np.nan, np.inf)),
        ({"spacing": (1, 2, 3)}, ValueError, "one number, or 2"),
        ({"spacing": 1e-30}, ValueError, "spacing must lie between"),
        ({"spacing": (1, np.pi * 1e-8)}, ValueError, "too uneven"),
        ({"squared": True, "dtype": "uint16"}, OverflowError, "178802.*too large for uint16"),
        ({"squared": True, "dtype": "int32", "spacing": 200}, OverflowError, "too large for int32"),
        ({"squared": True, "dtype": "int32", "spacing": 0.5}, ValueError, "not whole numbers"),
        ({"squared": True, "dtype": "uint32", "signed": True}, TypeError, "signed"),
        ({"dtype": "int32"}, TypeError, "an integer for squared"),
        ({"dtype": "float16"}, TypeError, "float32 or float64"),
        ({"min_size": 5}, ValueError, "takes no .*min_size"),
        ({"split": True}, TypeError, "split"),
        ({"out": np.empty((3, 3), np.float32)}, ValueError, "out.*shape"),
    ],
)
def test_bad_input(options, error, words):
    with pytest.raises(error, match=words):
        skerry.distance(np.zeros((300, 300), np.uint8), **options)
    assert skerry.distance([0, 1, 1]).tolist() == [0, 1, 2]


def test_bad_expanding():
    with pytest.raises(ValueError, match="not a number"):
        skerry.expand([0, 1], np.nan)
    for distance in (None, "2", True):
        with pytest.raises(TypeError, match="distance must be a number"):
            skerry.expand([0, 1], distance)
    with pytest.raises(ValueError, match="needs a background"):
        skerry.expand([2, 1], -1, background="none")
    with pytest.raises(ValueError, match=r"2\^29"):
        skerry.distance(np.broadcast_to(True, 2**29 + 1))
