"""outlines and rle agree with shapely, OpenCV and pycocotools."""

import doctest
import json

import cv2
import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal
from PIL import Image
from scipy import ndimage

LEVELS = ["points", "ring_offsets", "polygon_offsets", "object_offsets", "image_offsets"]
SEEDS = range(40)


@pytest.fixture(scope="module")
def shapely():
    return pytest.importorskip("shapely")


@pytest.fixture(scope="module")
def coco():
    encode = pytest.importorskip("pycocotools.mask").encode
    return lambda mask: encode(np.asfortranarray(mask, np.uint8))


def noise(seed, classes=1):
    rng = np.random.default_rng(seed)
    field = rng.random((classes + 1, *rng.choice([1, 2, 7, 33, 70], 2)))
    field[0] *= rng.uniform(0.6, 1.4)
    return ndimage.uniform_filter(field, (1, *[1 + seed % 3] * 2)).argmax(0).astype(np.uint8)


def trace(place, image, **options):
    return skerry.outlines(place.put(image), **options, **place.options)


def assert_valid(shapely, shapes, areas):
    polygons = shapes.to_shapely()
    assert shapely.is_valid(polygons).all()
    assert_array_equal(shapely.area(polygons), areas)
    assert shapely.is_ccw(shapely.get_exterior_ring(shapely.get_parts(polygons))).all()


def assert_as_opencv(place, mask):
    expected, _ = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    got = trace(place, mask, through="centres").to_opencv()
    assert {(ring.dtype, ring.shape[1:]) for ring in got} <= {(np.dtype("int32"), (1, 2))}
    assert sorted(map(bytes, got)) == sorted(map(bytes, expected))


@pytest.mark.parametrize("seed", SEEDS)
def test_polygons_are_valid_and_hold_their_own_pixels(place, shapely, seed):
    image, options = noise(seed, 1 + seed % 4), {"connectivity": 1 + seed // 2 % 2}
    labels = skerry.label(image, **options).labels
    shapes = trace(place, image, **options)
    assert_valid(shapely, shapes, np.bincount(labels.ravel())[1:])
    y, x = np.nonzero(labels)
    assert shapely.contains_xy(shapes.to_shapely()[labels[y, x] - 1], x + 0.5, y + 0.5).all()
    for ring in shapes.to_opencv():
        moves_across = (ring - np.roll(ring, 1, 0))[:, 0, 0] != 0
        assert (moves_across != np.roll(moves_across, 1)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_centres_are_opencvs(place, seed):
    assert_as_opencv(place, noise(seed))


@pytest.mark.parametrize("seed", SEEDS)
def test_codes_are_pycocotools(place, coco, seed):
    image = noise(seed, 3).astype(np.int16) - seed % 2
    assert skerry.rle(place.put(image), **place.options) == coco(image != 0)
    expected = [coco(image == value) for value in np.unique(image) if value]
    assert skerry.rle(place.put(image), instances=True, **place.options) == expected


def test_real_masks(place, shapely, coco, data):
    paths = sorted((data / "masks").glob("*.png"))
    assert paths
    for path in paths:
        mask = (np.asarray(Image.open(path)) > 0).view(np.uint8)
        assert_valid(shapely, trace(place, mask), skerry.measure(mask)["area"])
        assert_as_opencv(place, mask)
        assert skerry.rle(place.put(mask), **place.options) == coco(mask)


def spiral(side):
    y, x = np.indices((side, side))
    depth = np.minimum.reduce([y, x, side - 1 - y, side - 1 - x])
    return ((depth % 2 == 0) ^ ((y == x + 1) & (y < side // 2))).view(np.uint8)


def rings(side):
    return (np.abs(np.indices((side, side)) - side // 2).max(0) % 2).astype(np.uint8)


@pytest.mark.parametrize(
    "mask", [spiral(301), rings(301), (np.indices((90, 90)).sum(0) % 2).astype(np.uint8)]
)
def test_long_and_nested_borders(place, shapely, mask):
    assert_valid(shapely, trace(place, mask), skerry.measure(mask)["area"])
    assert_as_opencv(place, mask)


@pytest.mark.parametrize(
    "options",
    [
        {"min_size": 4},
        {"largest": 2, "wrap": (0, 1)},
        {"split": True, "binary": True},
        {"split": True, "spacing": (2, 2), "keep": {"extent": (0.6, None)}},
        {"fill_holes": True, "keep": {"extent": (0.6, None)}},
        {"connected": False},
        {"connected": False, "min_size": 300},
        {"connected": False, "largest": 1, "keep": {"value": (2, None)}},
    ],
)
def test_objects_are_the_tables_rows(place, shapely, options):
    field = ndimage.uniform_filter(np.random.default_rng(1).random((2, 5, 40, 37)), (1, 1, 3, 3))
    image = field.argmax(1).astype(np.uint8)
    shapes = trace(place, image, ndim=2, measure=True, **options)
    table = skerry.measure(image, ndim=2, **options)
    assert len(shapes) > 1
    assert_array_equal(place.get(shapes.table["label"]), table["label"])
    assert_valid(shapely, shapes, table["num_pixels"])
    assert_array_equal(np.diff(place.get(shapes.image_offsets)), np.bincount(table["image"]))
    bounds = shapely.bounds(shapes.to_shapely()).T
    assert_array_equal(bounds, [table[f"bbox-{i}"] for i in (1, 0, 3, 2)])
    alone = trace(place, image, ndim=2, **options)
    for level in LEVELS:
        assert_array_equal(place.get(getattr(alone, level)), place.get(getattr(shapes, level)))


def test_keep_takes_intensities(place):
    image = np.array([[1, 0, 1]], np.uint8)
    options = {"keep": {"intensity_max": (5, None)}, "intensity": place.put(np.array([[2, 0, 7]]))}
    for measure in (False, True):
        assert trace(place, image, measure=measure, **options).to_shapely()[0].bounds[0] == 2


def test_geojson_has_the_table(place, shapely):
    image = np.array([[3, 3, 3, 0], [3, 0, 3, 0], [3, 3, 3, 0], [0, 0, 0, 3]], np.uint8)
    shapes = trace(place, image, measure=True, intensity=place.put(np.full((4, 4), np.nan)))
    (feature,) = json.loads(json.dumps(shapes.to_geojson(), allow_nan=False))["features"]
    assert shapely.geometry.shape(feature["geometry"]) == shapes.to_shapely()[0]
    assert [len(polygon) for polygon in feature["geometry"]["coordinates"]] == [2, 1]
    assert feature["properties"].items() >= {"value": 3, "area": 9, "intensity_mean": None}.items()


def test_a_list_has_each_images_objects(place):
    images = [np.eye(2), np.zeros((0, 3)), np.zeros((2, 2)), [[1], [0], [1]], np.zeros((3, 0))]
    shapes = skerry.outlines([place.put(np.uint8(x)) for x in images], **place.options)
    assert place.get(shapes.image_offsets).tolist() == [0, 1, 1, 1, 3, 3]
    assert [tuple(x["properties"].values()) for x in shapes.to_geojson()["features"]] == [
        (0, 1),
        (3, 1),
        (3, 2),
    ]


@pytest.mark.parametrize("shape", [(4, 4), (0, 4)])
def test_an_empty_mask_has_no_objects(place, shape):
    shapes = trace(place, np.zeros(shape, bool))
    assert place.get(shapes.points).shape == (0, 2)
    assert shapes.to_geojson() == {"type": "FeatureCollection", "features": []}
    assert (len(shapes.to_shapely()), shapes.to_opencv()) == (0, [])


def test_codes_of_a_batch(place, coco):
    logits = np.random.default_rng(0).normal(size=(3, 1, 70, 9)).astype(np.float32)
    logits[1], logits[2] = -1, 1
    expected = [coco(mask > 0) for (mask,) in logits]
    assert skerry.rle(place.put(logits), threshold=0, **place.options) == expected
    masks = [logits[0, 0] > 0, logits[:0, 0] > 0, logits[0, 0].T > 0]
    assert skerry.rle(list(map(place.put, masks)), **place.options) == [*map(coco, masks[::2])]
    got = skerry.rle(place.put(logits > 0), instances=True, **place.options)
    assert got == [expected[:1], [], expected[2:]]


def test_pictures_and_jax(coco):
    mask = noise(7)
    points = skerry.outlines(mask).points
    for given in (Image.fromarray(255 * mask), pytest.importorskip("jax.numpy").asarray(mask)):
        assert skerry.rle(given) == coco(mask)
        assert_array_equal(skerry.outlines(given).points, points)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: skerry.outlines(np.ones((2, 2, 2), bool)), "image is a volume"),
        (lambda: skerry.outlines([1, 0]), "takes 2D images"),
        (lambda: skerry.outlines([[1]], through="middle"), "'corners' or 'centres'"),
        (lambda: skerry.outlines([[1]], through="centres", connectivity=4), "connectivity of 8"),
        (lambda: skerry.outlines([[1]], through="centres").to_shapely(), "through='corners'"),
        (lambda: skerry.outlines([[1]], through="centres").to_geojson(), "through='corners'"),
        (lambda: skerry.outlines([[1]], connected=False, split=True), "split makes pieces"),
        (lambda: skerry.outlines([[1]], columns="solidity"), "need measure=True"),
        (lambda: skerry.rle([[0.5]]), "pass threshold"),
        (lambda: skerry.rle([[1]], instances=True, threshold=0), "conflicts with instances"),
        (lambda: skerry.rle(np.ones((0, 3), bool)), "axis of length 0"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises((ValueError, TypeError), match=words):
        call()


def test_examples():
    assert doctest.testmod(skerry._outlines) == (0, 2)
