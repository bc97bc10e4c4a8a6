"""Seeded property tests against scikit-image, SciPy and NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import measure

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
FLOATS = ["float16", "float32", "float64"]


def around(*boundaries):
    return st.sampled_from([size + step for size in boundaries for step in (-1, 0, 1)])


SHAPES = {
    1: st.tuples(around(3, 64, 256, 2048, 8192)),
    2: st.tuples(around(3, 8, 32, 64, 128, 256), around(3, 8, 32, 64, 128, 256, 512)),
    3: st.tuples(around(3, 8), around(3, 16, 32), around(3, 32, 64, 256)),
}


@st.composite
def images(draw, axes=(1, 2, 2, 3), grains=(1, 1, 3, 20), most=None):
    shape = draw(SHAPES[draw(st.sampled_from(axes))])
    shape = tuple(min(size, most or size) for size in shape)
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    grain, values = draw(st.sampled_from(grains)), draw(st.sampled_from([1, 3]))
    cells = [-(-size // grain) for size in shape]
    coarse = random.integers(1, values + 1, cells)
    coarse *= random.random(cells) < draw(st.sampled_from([0.1, 0.41, 0.6, 0.95]))
    return coarse[np.ix_(*(np.arange(size) // grain for size in shape))].astype(np.uint8)


@seeded
@given(images(), st.integers(1, 3), st.sampled_from(INTEGERS), st.sampled_from([0, 0, 2, 9]))
def test_by_value_equals_scikit_image(place, image, reach, dtype, background):
    image, reach = image.astype(dtype), min(reach, image.ndim)
    labels, count = place.label(image, connectivity=reach, background=background)
    expected, expected_count = measure.label(image, background, True, reach)
    assert labels.dtype == np.int32
    assert_array_equal(labels, expected)
    assert count == expected_count


@seeded
@given(images(), st.integers(1, 3), st.booleans(), st.sampled_from(["bool", "uint8", *FLOATS]))
def test_binary_equals_scipy(place, image, reach, invert, dtype):
    reach = min(reach, image.ndim)
    labels, count = place.label(image.astype(dtype), connectivity=reach, binary=True, invert=invert)
    structure = ndimage.generate_binary_structure(image.ndim, reach)
    expected, expected_count = ndimage.label((image > 0) != invert, structure)
    assert_array_equal(labels, expected)
    assert count == expected_count


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *FLOATS])
def test_thresholds_compare_as_numpy_does(place, dtype):
    wholes = [0, 1, -1, 127, 128, -129, 255, 2049, 2**24 + 1, 2**53 + 1, 2**63, 2**64 - 1, -(2**63)]
    reals = [0.1, -0.1, 0.5, -0.0, 1e-320, 65519.0, 65520.0, -1e39, 1e300, np.inf, -np.inf]
    if dtype in FLOATS:
        values = np.array([*map(float, wholes), *reals, np.nan]).astype(dtype)
        values = np.concatenate([values, *(np.nextafter(values, end) for end in (-np.inf, np.inf))])
    else:
        values = np.array([(n + step) % 2**64 for n in wholes for step in (-1, 0, 1)], np.uint64)
        values = values.astype(dtype)
    if dtype == "bool":
        wholes = wholes[:8]  # NumPy refuses to compare bools with the largest
    for threshold in [*wholes, *reals, np.float64(0.1), np.float32(0.1)]:
        labels, _ = place.label(values, threshold=threshold)
        assert_array_equal(labels > 0, values > threshold, f"threshold {threshold!r}")


@seeded
@given(
    images(axes=(2, 3), grains=(2, 5), most=33),
    st.sampled_from(["int16", "float64"]),
    st.booleans(),
)
def test_tables_equal_regionprops(place, image, dtype, connected):
    intensity = np.random.default_rng(1).normal(0, 100, image.shape).astype(dtype)
    spacing = (2.0, 0.5, 1.25)[: image.ndim]
    names = ["label", "area", "num_pixels", "bbox", "centroid", "axis_major_length"]
    names += ["intensity_mean", "intensity_min", "intensity_max"]
    names += ["axis_minor_length", "eccentricity"] if image.ndim == 2 else []
    regions = measure.label(image) if connected else image
    expected = measure.regionprops_table(regions, intensity, names, spacing=spacing)
    table = place.measure(image, intensity, spacing=spacing, moments=True, connected=connected)
    for name, column in expected.items():
        assert_allclose(table[name], column, rtol=1e-9, atol=1e-6, err_msg=name)


def test_orientation_and_minor_axis_equal_regionprops(place):
    noise = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=(20, 60, 70)), 1.5) > 0.06
    diagonals = np.zeros((9, 20), bool)
    diagonals[range(4), range(4)] = diagonals[range(4), range(9, 5, -1)] = diagonals[7, 15] = True
    for image, name in (
        (noise[0], "orientation"),
        (diagonals, "orientation"),
        (noise, "axis_minor_length"),
    ):
        labels = measure.label(image)
        table = place.measure(image, moments=True)
        for row, region in enumerate(measure.regionprops(labels)):
            if image is diagonals or region.area > 30:
                assert table[name][row] == pytest.approx(region[name], abs=1e-6)


@seeded
@given(images(axes=(2, 3)))
def test_hole_filling_equals_scipy(place, image):
    filled = place.clean(image, binary=True, fill_holes=True)
    assert filled.dtype == bool
    assert_array_equal(filled, ndimage.binary_fill_holes(image))


@seeded
@given(images(), st.sampled_from([2, 5, 100]))
def test_min_size_drops_what_bincount_says(place, image, min_size):
    labels = measure.label(image)
    kept = np.where(np.bincount(labels.ravel())[labels] >= min_size, image, 0)
    assert_array_equal(place.clean(image, min_size=min_size), kept)
    assert_array_equal(place.label(image, min_size=min_size)[0], measure.label(kept))
