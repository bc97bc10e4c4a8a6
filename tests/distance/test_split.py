"""split and fill_holes, as options of label and measure."""

import numpy as np
import pytest
import skerry
from hypothesis import given
from hypothesis import strategies as st
from label.test_oracles import images, seeded
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.spatial.transform import Rotation

MASKS = images(most=130, grains=(1, 3, 20))


def two_discs(gap=18):
    y, x = np.indices((30, 60))
    return (np.hypot(y - 15, x - 15) <= 11) | (np.hypot(y - 15, x - 15 - gap) <= 10)


def lone_ellipsoids(count, spacing, most):
    """Of radius 3 to `most` pixels, up to 3 times as long as wide, at any angle."""
    random, axes = np.random.default_rng(0), len(spacing)
    for _ in range(count):
        long = random.uniform(3 * max(spacing), most)
        radii = np.maximum(long / random.uniform(1, 3, axes), 3)
        radii[0] = long
        turn = Rotation.from_euler("z", random.uniform(0, np.pi)).as_matrix()[:2, :2]
        if axes == 3:
            turn = Rotation.from_quat(random.normal(size=4)).as_matrix()
        sides = [int(2 * long / step) + 5 for step in spacing]
        points = np.moveaxis(np.indices(sides), 0, -1) - np.divide(sides, 2) + random.random(axes)
        yield np.linalg.norm(points * spacing @ turn / radii, axis=-1) <= 1


def test_no_pixel_is_lost(place):
    mask = two_discs()
    mask[2, 57] = True
    labels, count = place.label(mask, split=True)
    assert count == 3
    assert_array_equal(labels > 0, mask)
    assert labels[[2, 15, 15], [57, 15, 33]].tolist() == [1, 2, 3]


@pytest.mark.parametrize(("spacing", "count", "most"), [((1, 1), 400, 60), ((5, 1, 1), 200, 40)])
def test_lone_ellipsoids_stay_whole(spacing, count, most):
    shapes = list(lone_ellipsoids(count, spacing, most))
    cut = skerry.label(shapes, split=True, spacing=spacing).count > skerry.label(shapes).count
    assert cut.mean() <= 0.01


def test_a_number_is_the_prominence_in_the_spacings_unit(place):
    mask = two_discs()  # the lesser peak is about 10, and the neck about 6
    assert [place.label(mask, split=x)[1] for x in (0, 3, 5, np.inf, False)] == [2, 2, 1, 1, 1]
    assert [place.label(mask, split=x, spacing=0.1)[1] for x in (0.3, 0.5, True)] == [2, 1, 2]


def test_an_image_with_no_background_is_one_piece(place):
    assert place.label(np.ones((5, 40), bool), split=True)[1] == 1


@seeded
@given(MASKS, st.integers(1, 3), st.booleans(), st.sampled_from([None, 0, -1]))
def test_pieces_are_connected_parts_of_components(place, image, reach, binary, wrap):
    options = {"connectivity": min(reach, image.ndim), "wrap": wrap}
    pieces, count = place.label(image, split=True, binary=binary, **options)
    assert_array_equal(skerry.label(pieces, **options).labels, pieces)
    components = skerry.label(image, binary=binary, **options).labels
    assert_array_equal(pieces > 0, components > 0)
    assert len(np.unique((pieces + (np.int64(components) << 32))[pieces > 0])) == count
    assert_array_equal(place.label(image, split=np.inf, binary=binary, **options)[0], components)


@seeded
@given(MASKS, st.sampled_from([0.1, 0.9, 2.7]))
def test_it_is_a_watershed_of_the_distances(place, image, prominence):
    image.flat[0] = 0
    distances = ndimage.distance_transform_edt(image)
    expected = skerry.watershed(-distances, mask=image, prominence=prominence)
    assert_array_equal(place.label(image, split=prominence, binary=True)[0], expected)


@seeded
@given(MASKS, st.booleans(), st.booleans(), st.sampled_from([True, 2]))
def test_fill_then_split_then_filter(place, image, binary, split, holes):
    filled = skerry.clean(image, fill_holes=holes, binary=binary)
    pieces = skerry.label(filled, split=split).labels
    steps = {"fill_holes": holes, "split": split, "binary": binary}
    assert_array_equal(place.label(image, **steps)[0], pieces)
    assert_array_equal(
        place.label(image, min_size=4, **steps)[0], skerry.label(pieces, min_size=4)[0]
    )

    table, expected = place.measure(image, image, **steps), skerry.measure(pieces, intensity=image)
    firsts = np.unique(pieces, return_index=True)[1][int(0 in pieces) :]
    expected["value"] = (image if binary else filled).flat[firsts]
    assert list(table) == list(expected)
    for name, column in expected.items():
        assert_allclose(table[name], column, 1e-12, err_msg=name)

    groups = 0 * firsts if binary else expected["value"]
    largest = [max(np.flatnonzero(groups == x), key=table["area"].__getitem__) for x in set(groups)]
    assert_array_equal(place.label(image, largest=1, **steps)[0] > 0, np.isin(pieces - 1, largest))


def test_real_nuclei(place, data):
    matched = true = found = 0
    for truth in np.load(data / "nuclei/dsb2018.npz").values():
        truth = skerry.compress(truth).labels
        labels, count = place.label(truth > 0, split=True)
        shared = np.zeros((truth.max() + 1, count + 1))
        np.add.at(shared, (truth, labels), 1)
        shared = shared[1:, 1:]
        matched += np.sum(3 * shared > shared.sum(0) + shared.sum(1)[:, None])
        true, found = true + len(shared), found + count
    assert 2 * matched / (true + found) >= 0.953
    assert found / true == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: skerry.label(x, split=-1), ValueError, "prominence"),
        (lambda x: skerry.label(x, split="yes"), TypeError, "split must be"),
        (lambda x: skerry.label(x, split=True, spacing=0), ValueError, "spacing"),
        (lambda x: skerry.label(x, spacing=2), ValueError, "spacing needs split"),
        (lambda x: skerry.label(x, fill_holes=True, background="none"), ValueError, "background"),
        (lambda x: skerry.measure(x, split=True, connected=False), ValueError, "split"),
        (lambda x: skerry.clean(x, split=True), TypeError, "split"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(two_discs())
