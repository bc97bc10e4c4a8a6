"""keep, values, joint and sizes, against the same choices made from a whole table."""

import numpy as np
import pytest
import skerry
from hypothesis import given
from hypothesis import strategies as st
from label.test_oracles import seeded
from numpy.testing import assert_allclose, assert_array_equal
from shapes.test_columns import SEEDS, blobs

CONDITIONS = [
    {"touches_border": False},
    {"area": (0.7, 6), "touches_border": False},
    {"num_pixels": (None, 5)},
    {"num_pixels": (2.5, None), "area": (None, 30)},
    {"num_pixels": 0},
    {"touches_border": True},
    {"value": 2, "extent": (0.5, None)},
    {"intensity_median": (0.4, None), "euler_number": 1},
    {"axis_major_length": (None, 2.1), "centroid-0": (0.7, None)},
]


def choose(table, keep=(), min_size=0, largest=None, values=None):
    """Which rows stay."""
    stays = table["num_pixels"] >= min_size
    for name, bounds in dict(keep).items():
        least, most = bounds if isinstance(bounds, tuple) else (bounds, bounds)
        stays &= table[name] >= (-np.inf if least is None else least)
        stays &= table[name] <= (np.inf if most is None else most)
    for value in set(table["value"]) if largest else ():
        rows = np.flatnonzero(stays & (table["value"] == value))
        stays[rows[np.argsort(-table["num_pixels"][rows], kind="stable")[largest:]]] = False
    return stays if values is None else stays | ~np.isin(table["value"], values)


FILTERS = st.fixed_dictionaries(
    {"keep": st.sampled_from(CONDITIONS)},
    optional={"min_size": st.just(3), "largest": st.integers(1, 3), "values": st.just([2, 300])},
)
ALL = ["extent", "intensity_median", "euler_number", "axis_major_length"]


@seeded
@given(SEEDS, st.integers(2, 3), FILTERS, st.sampled_from([{}, {"split": True}, {"wrap": -1}]))
def test_every_call_keeps_the_same(place, seed, axes, filters, steps):
    image = blobs(seed, axes, 40)
    intensity = np.random.default_rng(seed).random(image.shape)
    options = {"intensity": intensity, "spacing": 0.6, **steps}
    whole = skerry.label(image, measure=True, columns=ALL, **options)
    stays = choose(whole.table, **filters)
    numbers = np.append(0, stays * stays.cumsum())[whole.labels]
    options |= filters
    labels, count = place("label", image, **options)
    assert_array_equal(labels, numbers)
    assert count == stays.sum()
    assert_array_equal(
        place("sizes", image, **options), np.bincount(numbers.ravel())[numbers] * (numbers > 0)
    )
    if "split" not in steps:
        assert_array_equal(place("clean", image, **options), image * (numbers > 0))
    table = place.measure(image, columns="euler_number", **options)
    assert table.pop("label").tolist() == list(range(1, count + 1))
    assert "intensity_median" not in table
    for name, column in table.items():
        assert_allclose(column, whole.table[name][stays], 1e-12, err_msg=name)


@seeded
@given(SEEDS, FILTERS)
def test_an_instance_stays_or_goes_whole(place, seed, filters):
    filters.pop("largest", None)
    pieces = skerry.label(blobs(seed, 2, 40)).labels
    image = np.where(pieces, (pieces * 7) % 11, 0).astype("i2")
    options = {"intensity": np.random.default_rng(seed).random(image.shape), "connected": False}
    whole = skerry.measure(image, columns=ALL, **options)
    stays = choose(whole, **filters)
    for name, column in place.measure(image, **options, **filters).items():
        assert_allclose(column, whole[name][stays], 1e-12, err_msg=name)


@pytest.mark.parametrize("filters", [{}, {"min_size": 2}, {"keep": {"value": (None, 8)}}])
def test_labels_number_the_rows_of_values(place, filters):
    """Only C can ask for both."""
    image = np.array([[[9, 0, 4, 9], [7, 7, 0, 4]], [[5, 5, 0, 2], [0, 0, 0, 5]]], np.uint8)
    options = {"connected": False, "ndim": 2, **filters}
    call = "measure", options | place.options, None, place.put(image), ...
    labels, counts, table = skerry._native.run(None, *call)
    values = np.split(place.get(table["value"]), place.get(counts)[:1])
    assert_array_equal(np.concatenate(values), place.measure(image, **options)["value"])
    for own, rows, expected in zip(place.get(labels), values, image, strict=True):
        assert_array_equal(np.append(0, rows)[own], expected * np.isin(expected, rows))


def test_a_batch_is_its_images(place):
    stack = np.random.default_rng(0).integers(0, 3, (5, 20, 33), np.uint8)
    stack[2] = 0
    options = {"keep": {"solidity": (0.8, None)}, "largest": 4}
    labels, counts = place.label(stack, ndim=2, **options)
    assert_array_equal(labels, [skerry.label(image, **options).labels for image in stack])
    assert counts.tolist() == [8, 8, 0, 8, 8]
    assert_array_equal(place("sizes", stack, ndim=2), [skerry.sizes(image) for image in stack])
    cleaned = place.clean(stack, ndim=2, keep={"image": (3, None)})
    assert_array_equal(cleaned, stack * (np.arange(5) >= 3)[:, None, None])


def test_the_largest_across_classes(place):
    image = np.zeros((9, 20), np.uint8)
    image[1:8, 1:8], image[3:5, 3:5], image[2:6, 12:17] = 1, 2, 2
    expected = image * (np.arange(20) < 10)
    assert_array_equal(place.clean(image, largest=1, joint=True), expected)
    assert (place.clean(image, largest=1)[3:5, 3:5] == 0).all()


@seeded
@given(SEEDS, st.booleans(), st.sampled_from([[1], [1, 3], []]))
def test_other_classes_pass_unchanged(place, seed, joint, values):
    image = blobs(seed, 2) + 2 * (blobs(seed, 2) == 1) * (
        np.arange(blobs(seed, 2).shape[1]) % 9 < 4
    )
    listed = np.isin(image, values)
    stays = skerry.clean(image * listed, min_size=4, binary=joint or None) > 0
    dropped = image * (stays | ~listed)
    filled = skerry.clean(dropped, fill_holes=True)
    expected = np.where(np.isin(filled, values), filled, dropped)
    got = place.clean(image, min_size=4, fill_holes=True, joint=joint, values=values)
    assert_array_equal(got, expected)
    filled = skerry.clean(image, fill_holes=True)
    expected = skerry.label(np.where(np.isin(filled, values), filled, image)).labels
    assert_array_equal(place.label(image, fill_holes=True, values=values)[0], expected)


def test_values_are_compared_exactly(place):
    image = np.uint64([2**64 - 1, 0, 2**64 - 2])
    assert place.clean(image, keep={"value": 2**64 - 2}).tolist() == [0, 0, 2**64 - 2]
    assert place.clean(image, min_size=2, values=[2**64 - 1]).tolist() == [0, 0, 2**64 - 2]
    assert place.label(image, keep={"num_pixels": (0.5, 1.5)})[1] == 2


def test_only_what_stays_must_fit_the_labels(place):
    dots = np.arange(140_000) % 2 == 0
    assert place.label(dots, dtype="uint16", keep={"centroid-0": (0, 9)})[1] == 5
    with pytest.raises(OverflowError, match="70000 components"):
        place.label(dots, dtype="uint16", keep={"extent": 1})


@pytest.mark.parametrize(
    ("call", "options", "error", "words"),
    [
        (skerry.label, {"keep": {"aera": 1}}, ValueError, "no column named 'aera'"),
        (skerry.label, {"keep": {"centroid": 1}}, ValueError, "but has centroid-0"),
        (skerry.label, {"keep": {"area": (5, 2)}}, ValueError, "lower bound above"),
        (skerry.label, {"keep": {"area": np.nan}}, ValueError, "not a number"),
        (skerry.label, {"keep": {"area": (1, 2, 3)}}, TypeError, "a number or a pair"),
        (skerry.label, {"keep": {1: 2}}, TypeError, "must be a string"),
        (skerry.label, {"keep": "area"}, TypeError, "keep must be a dict"),
        (skerry.clean, {"keep": {"intensity_max": 1}}, ValueError, "needs an intensity image"),
        (skerry.clean, {"intensity": np.ones((3, 3))}, ValueError, "intensity needs keep"),
        (skerry.clean, {"spacing": 2}, ValueError, "spacing needs keep"),
        (skerry.clean, {"values": [1], "binary": True}, ValueError, "values names classes"),
        (skerry.clean, {"values": range(257)}, ValueError, "256 classes"),
        (skerry.clean, {"values": 1}, TypeError, "a list of classes"),
        (skerry.distance, {"keep": {"area": 1}}, TypeError, "keep"),
    ],
)
def test_bad_input(call, options, error, words):
    with pytest.raises(error, match=words):
        call(np.ones((3, 3), np.uint8), **options)
