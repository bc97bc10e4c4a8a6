"""A Pillow image gives what the command gives for its file."""

import csv
import subprocess

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal

Image = pytest.importorskip("PIL.Image")

CLASSES = np.zeros((12, 16), np.uint8)
CLASSES[1:6, 1:6], CLASSES[1:4, 6:9], CLASSES[8:11, 2:5], CLASSES[9, 12] = 1, 2, 3, 1
CLASSES[3, 3] = 0
COLOURS = np.uint8([[0, 0, 0], [255, 0, 0], [0, 90, 200], [40, 200, 10]])
ON_WHITE = np.uint8([[255, 255, 255], [255, 0, 0], [0, 90, 200], [0, 0, 0]])
ALPHA = np.where(CLASSES, 255, 0).astype(np.uint8)


def with_palette(colours):
    image = Image.fromarray(CLASSES)
    image.putpalette(colours.tobytes())
    return image


FILES = {
    "rgba.png": (Image.fromarray(np.dstack([ON_WHITE[CLASSES], ALPHA])), {}),
    "rgb.png": (Image.fromarray(COLOURS[CLASSES]), {}),
    "rgb_key.png": (Image.fromarray(ON_WHITE[CLASSES]), {"transparency": (255, 255, 255)}),
    "grey_key.png": (Image.fromarray(np.uint8([7, 200, 90, 0])[CLASSES]), {"transparency": 7}),
    "la.png": (Image.fromarray(np.dstack([np.uint8([9, 200, 90, 0])[CLASSES], ALPHA])), {}),
    "palette.png": (with_palette(COLOURS), {}),
    "grey_palette.png": (with_palette(np.uint8([200, 0, 90, 255]).repeat(3)), {}),
    "clear_entry.png": (with_palette(COLOURS), {"transparency": 2}),
    "alphas.png": (with_palette(COLOURS), {"transparency": b"\xff\0\x80"}),
    "bits.png": (Image.fromarray(CLASSES > 0), {}),
    "bits_key.png": (Image.fromarray(CLASSES > 0), {"transparency": 1}),
    "deep.png": (Image.fromarray(CLASSES * np.uint16(20_000)), {}),
    "big_endian.tif": (Image.fromarray((CLASSES * np.uint16(300)).astype(">u2")), {}),
    "floats.tif": (Image.fromarray(CLASSES * np.float32(70)), {}),
    "photo.jpg": (Image.fromarray(COLOURS[CLASSES]), {}),
}
OPTIONS = {
    "": {},
    "--threshold 0": {"threshold": 0},
    "--binary": {"binary": True},
    "--invert": {"invert": True},
    "--background none": {"background": "none"},
    "--background 0": {"background": 0},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    for name, (image, saving) in FILES.items():
        image.save(folder / name, **saving)
    return folder


@pytest.fixture
def command(build, tmp_path):
    """Gives the array that the command writes, or None if it refuses."""

    def run(*arguments):
        line = [build / "skerry", *arguments, "-o", "out.npy", "--overwrite"]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True)
        return None if done.returncode else np.load(tmp_path / "out.npy")

    return run


@pytest.mark.parametrize("flags", OPTIONS)
@pytest.mark.parametrize("name", FILES)
def test_labels_and_tables_are_the_commands(command, folder, tmp_path, name, flags):
    path, options = folder / name, OPTIONS[flags]
    labels = command("label", path, "--intensity", path, "--stats", "t.csv", *flags.split())
    with Image.open(path) as image:
        if name == "photo.jpg" and flags in ("", "--invert"):
            assert labels is None
            with pytest.raises(ValueError, match="JPEG needs threshold, because"):
                skerry.label(image, **options)
            return
        assert_array_equal(skerry.label(image, **options).labels, labels)
        table = skerry.measure(image, intensity=image, **options)
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    for column in ("value", "area", "intensity_mean"):
        assert table[column].tolist() == pytest.approx([float(row[column]) for row in rows])


@pytest.mark.parametrize("name", [name for name in FILES if name != "photo.jpg"])
def test_cleaning_is_the_commands(command, folder, name):
    expected = command("clean", folder / name, "--min-size", "2", "--fill-holes")
    with Image.open(folder / name) as image:
        assert_array_equal(skerry.clean(image, min_size=2, fill_holes=True), expected)


def test_black_on_transparency_is_an_object():
    image = FILES["rgba.png"][0]
    assert skerry.measure(image)["value"].tolist() == [0xFF0000, 0x005AC8, 0, 0xFF0000]
    assert skerry.label(image, background=0).count == 3
    assert skerry.compress(image).count == 2


def test_each_picture_of_a_list_is_read_as_it_would_be_alone():
    images = [CLASSES, *(FILES[name][0] for name in ("rgba.png", "la.png", "rgb.png", "bits.png"))]
    result = skerry.label(images, measure=True)
    cleaned = skerry.clean(images[1:], min_size=2)
    for i, image in enumerate(images):
        alone = skerry.label(image, measure=True)
        assert_array_equal(result.labels[i], alone.labels)
        assert_array_equal(result.table["value"][result.table["image"] == i], alone.table["value"])
    for image, got in zip(images[1:], cleaned, strict=True):
        assert_array_equal(got, skerry.clean(image, min_size=2))


def test_a_picture_gives_the_intensities_of_an_array():
    image = FILES["rgb.png"][0]
    expected = skerry.measure(CLASSES, intensity=np.asarray(image.convert("L")))
    got = skerry.measure(CLASSES, intensity=image)
    assert_array_equal(got["intensity_mean"], expected["intensity_mean"])


def test_a_photograph_is_refused_with_the_options_that_settle_it():
    grain = Image.fromarray(np.random.default_rng(0).normal(128, 20, (200, 200)).astype(np.uint8))
    with pytest.raises(ValueError, match="threshold finds its objects, and binary=True or binary"):
        skerry.label(grain)
    assert skerry.label(grain, threshold=10).count == 1


def test_distances_of_pictures_with_different_backgrounds():
    images = [FILES[name][0] for name in ("rgba.png", "rgb.png")]
    for got in skerry.distance(images):
        assert_array_equal(got, skerry.distance(CLASSES))
    for image, got in zip(images, skerry.expand(images, 1), strict=True):
        assert_array_equal(got, skerry.expand(image, 1))


def test_a_watershed_takes_brightness_as_heights_and_classes_as_markers():
    image, shapes = FILES["rgb.png"][0], FILES["rgba.png"][0]
    heights = np.asarray(image.convert("L"))
    assert_array_equal(skerry.watershed(image), skerry.watershed(heights))
    got = skerry.watershed(heights, FILES["palette.png"][0], shapes)
    assert_array_equal(got, skerry.watershed(heights, CLASSES, CLASSES))
    with pytest.raises(ValueError, match="markers has black on transparency"):
        skerry.watershed(heights, shapes)


def test_pairs_take_pictures_on_either_side():
    image = FILES["palette.png"][0]
    assert_array_equal(skerry.contacts(image)["area"], skerry.contacts(CLASSES)["area"])
    assert skerry.overlap(image, image)["iou"].tolist() == [1, 1, 1]
    assert skerry.compare(image, CLASSES)["dice"].tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match="truth has black on transparency"):
        skerry.compare(FILES["rgba.png"][0], image)
