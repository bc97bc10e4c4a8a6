"""watershed: known cases, seeded comparisons with scikit-image, its promises, and bad input."""

import numpy as np
import pytest
import skerry
from hypothesis import given
from hypothesis import strategies as st
from label.test_oracles import FLOATS, INTEGERS, images, seeded
from numpy.testing import assert_array_equal
from scipy import ndimage
from skimage import measure, morphology, segmentation

MASKS = images(most=70, grains=(3, 20))


def footprint(image, reach):
    return ndimage.generate_binary_structure(image.ndim, reach)


def terrain(shape, seed, levels=None):
    """Smooth heights that all differ, or that have so many levels."""
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), seed % 3)
    ranks = smooth.argsort(None).argsort().reshape(shape)
    return ranks * levels // ranks.size if levels else ranks


def lowest_passes(heights, sources, mask, reach):
    """For each pixel, the least height at which a source floods it."""
    walls = np.where(mask, heights, np.inf)
    seeds = np.where(sources, walls, np.inf)
    return morphology.reconstruction(seeds, walls, "erosion", footprint(heights, reach))


def test_a_plateau_is_shared(place):
    heights, markers = np.array([0, 1, 1, 1, 1, 1, 1, 0]), np.array([1, 0, 0, 0, 0, 0, 0, 2])
    assert place("watershed", heights, markers).tolist() == [1, 1, 1, 1, 2, 2, 2, 2]
    assert place("watershed", 0 * heights, markers).tolist() == [1, 1, 1, 1, 2, 2, 2, 2]


def test_a_marker_on_a_slope(place):
    markers = np.array([1, 0, 0, 2, 0, 0])
    assert place("watershed", np.arange(6), markers).tolist() == [1, 1, 1, 2, 2, 2]


def test_nan_and_what_no_marker_reaches(place):
    heights = np.array([1, 2, np.nan, -np.inf, np.inf, 0, np.nan, 4])
    markers = np.array([-7, 0, 5, 0, 0, 3, 0, 0], np.int8)
    labels = place("watershed", heights, markers)
    assert (labels.dtype, labels.tolist()) == (np.int8, [-7, -7, 0, 3, 3, 3, 0, 0])
    assert place("watershed", heights, markers, dtype="int64").tolist() == labels.tolist()
    assert place("watershed", heights).tolist() == [1, 1, 0, 2, 2, 3, 0, 4]


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_heights_are_never_quantised(dtype):
    top = (np.finfo if dtype in FLOATS else np.iinfo)(dtype).max
    below = np.nextafter(top, top.dtype.type(0)) if dtype in FLOATS else top - 1
    heights = np.array([top, below, top, top, top, top, below], dtype)
    assert skerry.watershed(heights, mask=[1, 1, 1, 1, 1, 1, 1]).tolist() == [1, 1, 1, 1, 2, 2, 2]
    assert skerry.watershed(heights, mask=[1, 0, 1, 1, 0, 1, 1]).tolist() == [1, 0, 2, 2, 0, 3, 3]


@seeded
@given(MASKS, st.integers(0, 99), st.integers(1, 3), st.sampled_from(["int32", "float64"]))
def test_distinct_heights_equal_scikit_image(place, image, seed, reach, dtype):
    reach, mask = min(reach, image.ndim), image != 1
    heights = terrain(image.shape, seed).astype(dtype)
    walls = np.where(mask, heights, np.inf)
    lowest = ndimage.minimum_filter(walls, footprint=footprint(image, reach), mode="nearest")
    minima = mask & (walls == lowest)
    markers = (np.cumsum(minima).reshape(image.shape) * minima).astype(np.int32)
    expected = segmentation.watershed(heights, markers, reach, mask=mask)
    assert_array_equal(place("watershed", heights, markers, mask, reach), expected)
    numbered = skerry.compress(expected).labels
    assert_array_equal(place("watershed", heights, mask=mask, connectivity=reach), numbered)


@seeded
@given(MASKS, st.integers(0, 99), st.integers(1, 3), st.sampled_from([None, 2, 5, 40]))
def test_each_pixel_is_reached_over_a_lowest_pass(place, image, seed, reach, levels):
    reach, mask = min(reach, image.ndim), image != 1
    heights = terrain(image.shape, seed, levels)
    markers = np.zeros(image.shape, np.int16)
    markers.flat[np.random.default_rng(seed).integers(image.size, size=5)] = [1, 2, 3, 3, 4]
    labels = place("watershed", heights, markers, mask, reach)
    assert_array_equal(labels[markers > 0], (markers * mask)[markers > 0])
    best = lowest_passes(heights, markers > 0, mask, reach)
    assert_array_equal(labels > 0, best < np.inf)
    for value in np.unique(labels[labels > 0]):
        own = labels == value
        assert_array_equal(lowest_passes(heights, markers == value, own, reach)[own], best[own])


@seeded
@given(MASKS, st.integers(0, 99), st.integers(1, 3), st.sampled_from([0, 0.01, 0.1, 0.3]))
def test_minima_of_a_prominence_are_the_markers(place, image, seed, reach, share):
    reach, heights = min(reach, image.ndim), terrain(image.shape, seed)
    prominence = int(share * image.size)
    raised = heights + prominence + 0.5
    deep = raised == morphology.reconstruction(raised, heights, "erosion", footprint(image, reach))
    markers = measure.label(deep, connectivity=reach)
    expected = skerry.compress(skerry.watershed(heights, markers, connectivity=reach)).labels
    labels = place("watershed", heights, connectivity=reach, prominence=prominence)
    assert_array_equal(labels, expected)


def test_a_corridor_is_shared_at_its_middle(place):
    mask = np.zeros((41, 41), bool)
    mask[:, ::2] = mask[0, 1::4] = mask[-1, 3::4] = True
    markers = np.zeros(mask.shape, np.uint8)
    markers[-1, 0], markers[0, -1] = 1, 2
    labels = place("watershed", np.zeros_like(markers), markers, mask, 1)
    assert sorted(np.bincount(labels[mask])) == [0, 440, 441]


def test_a_long_slope(place):
    for heights in (np.arange(20_000), -np.arange(20_000)):
        assert (place("watershed", heights) == 1).all()


def test_periodic_axes_and_batches(place):
    heights = np.array([[1, 3, 2, 4, 0], [0, 5, 5, 2, 1]])
    labels = place("watershed", heights, ndim=1, wrap=0)
    assert labels.tolist() == [[1, 1, 2, 1, 1], [1, 1, 1, 1, 1]]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"markers": np.ones((4, 5), int)}, ValueError, "markers.*shape"),
        ({"mask": np.ones(5, bool)}, ValueError, "mask.*(shape|axes)"),
        ({"markers": np.ones((5, 5))}, TypeError, "markers must be integers"),
        ({"markers": np.ones((5, 5), bool)}, TypeError, "label them first"),
        ({"markers": np.ones((5, 5), int), "dtype": "int32"}, TypeError, "must hold all values"),
        ({"markers": np.ones((5, 5), int), "prominence": 1}, ValueError, "prominence"),
        ({"prominence": -1}, ValueError, "at least 0"),
        ({"prominence": np.nan}, ValueError, "at least 0"),
        ({"connectivity": 6}, ValueError, "connectivity 6"),
    ],
)
def test_bad_input(options, error, words):
    with pytest.raises(error, match=words):
        skerry.watershed(np.zeros((5, 5)), **options)
    assert skerry.watershed([0, 1, 0]).tolist() == [1, 1, 2]


def test_too_many_regions_for_the_type(place):
    with pytest.raises(OverflowError, match="65536 components"):
        place("watershed", np.arange(2**17) % 2, dtype="uint16")
