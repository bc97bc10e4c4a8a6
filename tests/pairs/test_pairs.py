"""contacts, overlap and compare agree with cc3d, NumPy, and MONAI's definitions put in SciPy."""

import doctest

import numpy as np
import pytest
import skerry
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

SCORES = "value dice iou hausdorff hausdorff95 surface_distance true_positives false_positives"
SCORES += " false_negatives f1 panoptic_quality"
TYPES = ["uint8", "int8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]


def draw(seed):
    """Two label images that are much alike, in any types and orders of axes, and a spacing."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 150, 2) if seed % 2 else rng.permutation([2 + seed % 9, 12, 70])
    smooth = ndimage.gaussian_filter(rng.normal(size=shape), rng.uniform(0.3, 3))
    smooth /= smooth.std()
    images = []
    for noise in (0, rng.uniform(0, 0.4)):
        image = np.clip(2 * (smooth + noise * rng.normal(size=shape)) + 1, 0, 6)
        order = rng.permutation(len(shape))
        stored = image.astype(rng.choice(TYPES)).transpose(order).copy()
        images.append(stored.transpose(np.argsort(order))[:: -1 if seed % 3 else 1])
    return *images, tuple(rng.choice([0.5, 1, 2.5013, 0.97656], len(shape)))


def rows_of(table):
    return list(zip(*(column.tolist() for column in table.values()), strict=True))


def run(place, function, *images, **options):
    table = function(*map(place.put, images), **place.options, **options)
    return {name: place.get(column) for name, column in table.items()}


def overlaps(a, b):
    both = (a != 0) & (b != 0)
    pairs, counts = np.unique(np.array([a[both], b[both]], int), axis=1, return_counts=True)
    sizes = [np.bincount(image.astype(int).ravel()) for image in (a, b)]
    return *pairs, counts, counts / (sizes[0][pairs[0]] + sizes[1][pairs[1]] - counts)


def scores(truth, prediction, spacing, least, structure):
    """Of two masks, or without a structure of two images of instances."""
    a, b = truth != 0, prediction != 0
    distances = [np.inf] * 3
    if a.any() and b.any():
        edges = [mask ^ ndimage.binary_erosion(mask) for mask in (a, b)]
        gaps = [ndimage.distance_transform_edt(~edges[1 - i], spacing)[edges[i]] for i in (0, 1)]
        pooled = np.concatenate(gaps)
        distances = [pooled.max(), max(np.percentile(x, 95) for x in gaps), pooled.mean()]
    if structure is not None:
        truth, prediction = ndimage.label(a, structure)[0], ndimage.label(b, structure)[0]
    ious = overlaps(truth, prediction)[3]
    matched = ious[ious > least]
    true, found = len(np.unique(truth[a])), len(np.unique(prediction[b]))
    hits, shared = len(matched), (a & b).sum()
    return [
        *(2 * shared / (a.sum() + b.sum()), shared / (a | b).sum(), *distances),
        *(hits, found - hits, true - hits, 2 * hits / (true + found)),
        2 * matched.sum() / (true + found),
    ]


@pytest.mark.parametrize("seed", range(12))
def test_contacts_equal_cc3d(place, seed):
    cc3d = pytest.importorskip("cc3d")
    labels, _, spacing = draw(seed)
    # cc3d counts some diagonals at an image's edges twice.
    plain = np.ascontiguousarray(np.pad(labels, 1), np.uint32)
    for neighbours in (4, 8) if labels.ndim == 2 else (6, 18, 26):
        table = run(place, skerry.contacts, labels, connectivity=neighbours, spacing=spacing)
        counts = cc3d.contacts(plain, neighbours, surface_area=False)
        assert [row[:3] for row in rows_of(table)] == sorted((*k, n) for k, n in counts.items())
        areas = cc3d.contacts(plain, 2 * labels.ndim, anisotropy=(*spacing, 1)[:3])
        assert_allclose(table["area"], [areas.get(row[:2], 0) for row in rows_of(table)], 1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_overlap_equals_numpy(place, seed):
    a, b, _ = draw(seed)
    table = run(place, skerry.overlap, a, b)
    assert list(table) == ["label_a", "label_b", "num_pixels", "iou"]
    for got, expected in zip(table.values(), overlaps(a, b), strict=True):
        assert_array_equal(got, expected)


@pytest.mark.parametrize("seed", range(24))
def test_compare_follows_the_definitions(place, seed):
    a, b, spacing = draw(seed)
    connectivity, least = 1 + seed // 2 % a.ndim, 0.5 + seed % 3 / 10
    structure = ndimage.generate_binary_structure(a.ndim, connectivity)
    table = run(place, skerry.compare, a, b, spacing=spacing, iou=least, connectivity=connectivity)
    values = sorted({*a.ravel().tolist(), *b.ravel().tolist()} - {0})
    assert list(table) == SCORES.split()
    expected = [[v, *scores(a == v, b == v, spacing, least, structure)] for v in values]
    assert_allclose(rows_of(table), expected, 1e-9)
    table = run(place, skerry.compare, a, b, spacing=spacing, iou=least, instances=True)
    assert_allclose(rows_of(table), [[1, *scores(a, b, spacing, least, None)]], 1e-9)


@pytest.mark.parametrize("spacing", [(1, 1), (0.3107, 0.2931), (5, 1, 1), (2.5013, 0.97, 0.97)])
@pytest.mark.parametrize("away", [1, 8, 9, 10, 60, 300])
def test_a_stray_pixel_at_any_distance(place, spacing, away):
    truth = np.zeros((3, 70, 400)[-len(spacing) :], bool)
    truth[..., 2:68, 2:80] = True
    prediction = truth.copy()
    prediction[..., 30, 79 + away] = True
    table = run(place, skerry.compare, truth, prediction, spacing=spacing, instances=True)
    assert_allclose(rows_of(table), [[1, *scores(truth, prediction, spacing, 0.5, None)]], 1e-9)


@pytest.mark.parametrize("away", [31, 32, 33, 95, 96, 97, 160])
@pytest.mark.parametrize("other", [-1, 0, 1])
def test_the_nearer_of_two_sides_counts(away, other):
    truth, prediction = np.zeros((2, 90, 400), bool)
    truth[45, 200] = prediction[45, 200 - away] = prediction[45, 200 + away + other] = True
    truth[[0, -1], [0, -1]] = prediction[[0, -1], [0, -1]] = True
    table = skerry.compare(truth, prediction, instances=True)
    assert_allclose(rows_of(table), [[1, *scores(truth, prediction, None, 0.5, None)]], 1e-9)


def test_which_hd95():
    truth = np.zeros((9, 30), bool)
    truth[2:7, 2:7] = True
    prediction = truth.copy()
    prediction[4, 21] = True
    table = skerry.compare(truth, prediction)
    assert (table["hausdorff"].tolist(), table["hausdorff95"].tolist()) == ([15], [3])


def test_many_to_one():
    table = skerry.compare(*([list(map(int, row))] for row in ("110110110000", "111111110001")))
    assert rows_of(table)[0][6:9] == (0, 2, 3)


def test_a_volume_of_one_slice_is_that_image():
    a, b, _ = draw(1)
    assert rows_of(skerry.compare(a[:, None], b[:, None])) == rows_of(skerry.compare(a, b))


def test_labels_keep_their_values():
    huge = np.array([2**64 - 1, 2**63, 1, 0], np.uint64)
    signed = np.array([-1, 1, -128, 0], np.int8)
    assert rows_of(skerry.contacts(huge)) == [(1, 2**63, 1, 1), (2**63, 2**64 - 1, 1, 1)]
    assert rows_of(skerry.overlap(signed, huge))[:2] == [(-128, 1, 1, 1), (-1, 2**64 - 1, 1, 1)]
    assert skerry.compare(huge, huge)["value"].tolist() == [1, 2**63, 2**64 - 1]
    table = skerry.compare(signed, signed.view(np.uint8))
    assert table["value"].tolist() == [-128, -1, 1, 128, 255]
    assert table["dice"].tolist() == [0, 0, 1, 0, 0]
    with pytest.raises(ValueError, match="negative class"):
        skerry.compare(huge, signed)


@pytest.mark.parametrize("function", [skerry.contacts, skerry.overlap, skerry.compare])
def test_batches_and_empty_images(function):
    def call(image, **options):
        return function(*[image] * (1 if function is skerry.contacts else 2), **options)

    image = draw(1)[0]
    alone = call(image)
    for empty in (image[:0], image * 0):
        assert {x: (y.dtype, len(y)) for x, y in call(empty).items()} == {
            x: (y.dtype, 0) for x, y in alone.items()
        }
    assert list(call([])) == ["image", *alone]
    expected = [(index, *row) for index in (0, 2) for row in rows_of(alone)]
    assert rows_of(call([image, image[:0], image])) == expected
    assert rows_of(call(np.array([image, image * 0, image]), ndim=2)) == expected


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: skerry.contacts(x / 2), TypeError, "labels is float64"),
        (lambda x: skerry.contacts(x, 6), ValueError, "connectivity 6"),
        (lambda x: skerry.contacts(x, spacing=(1, 2, 3)), ValueError, "spacing"),
        (lambda x: skerry.overlap(x, x[1:]), ValueError, "b .*shape"),
        (lambda x: skerry.compare(x, x / 2), TypeError, "prediction is float64"),
        (lambda x: skerry.compare(x, x, iou=0), ValueError, "at least 0.5"),
        (lambda x: skerry.compare(x, x, instances=True, connectivity=1), ValueError, "instances"),
        (lambda x: skerry.compare([x, x[0]], [x, x[0]]), ValueError, "same number of axes"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call(np.ones((3, 4), int))


def test_the_docstrings():
    assert not doctest.testmod(skerry._pairs).failed
