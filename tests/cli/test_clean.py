"""skerry clean."""

import os
import re

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage


@pytest.fixture
def classes():
    """Before and after dropping single pixels and filling holes."""
    clean = np.zeros((12, 20), np.uint8)
    clean[1:6, 1:6] = 1
    clean[5:11, 8:16] = 2
    dirty = clean.copy()
    dirty[3, 3] = dirty[7:9, 10:12] = 0
    dirty[0, 19] = 2
    return dirty, clean


def clean(skerry, source, target, *largest_hole):
    done = skerry("clean", source, "-o", target, "--min-size", 2, "--fill-holes", *largest_hole)
    assert done.stdout == ""


@pytest.mark.parametrize("type_", ["int8", "uint16", "int64", "float32"])
def test_values_and_type_are_kept(skerry, classes, type_):
    dirty, expected = (image.astype(type_) * 50 for image in classes)
    tifffile.imwrite("in.tif", dirty)
    clean(skerry, "in.tif", "out.tif")
    assert tifffile.imread("out.tif").dtype == type_
    assert np.array_equal(tifffile.imread("out.tif"), expected)
    clean(skerry, "in.tif", "out.png", 3)
    expected[7:9, 10:12] = 0
    assert np.array_equal(Image.open("out.png"), expected)


def test_masks_are_white_in_images_and_one_in_arrays(skerry, mask):
    Image.fromarray(mask).convert("L").save("in.png")
    for name in ("out.png", "out.tif", "out.nii", "out.npy"):
        skerry("clean", "in.png", "-o", name, "--threshold", 9, "--invert", "--fill-holes")
    expected = ndimage.binary_fill_holes(~mask)
    assert np.array_equal(Image.open("out.png"), expected * 255)
    assert np.array_equal(tifffile.imread("out.tif"), expected * 255)
    assert np.array_equal(nibabel.load("out.nii").get_fdata().T, expected)
    assert np.load("out.npy").dtype == bool
    assert np.array_equal(np.load("out.npy"), expected)


@pytest.mark.parametrize("extension", ["png", "tif"])
@pytest.mark.parametrize(
    "palette", [[0, 0, 0, 200, 0, 9, 0, 9, 99], [0, 0, 0, 128, 128, 128, 9, 9, 9]]
)
def test_colours_are_kept(skerry, classes, extension, palette):
    dirty, expected = (Image.fromarray(image) for image in classes)
    dirty.putpalette(palette)
    expected.putpalette(palette)
    dirty.save(f"palette.{extension}")
    dirty.convert("RGB").save(f"rgb.{extension}")
    clean(skerry, ".", "out")
    assert np.array_equal(Image.open(f"out/palette.{extension}"), classes[1])
    for name in os.listdir("out"):
        assert np.array_equal(Image.open(f"out/{name}").convert("RGB"), expected.convert("RGB"))


def test_a_segmentation_keeps_its_geometry_and_class_names(skerry):
    expected = np.zeros((9, 8, 7), np.int16)
    expected[1:5, 1:5, 1:5] = 3
    dirty = expected.copy()
    dirty[2, 2, 2], dirty[7, 6, 5:] = 0, 3
    header = nibabel.Nifti1Header(endianness=">")
    image = nibabel.Nifti1Image(dirty, np.diag([-0.5, 0.5, 3, 1]), header, dtype=np.int16)
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"3: liver"))
    image.to_filename("in.nii.gz")
    skerry("clean", "in.nii.gz", "-o", "out/", "--largest", 1, "--fill-holes")
    result = nibabel.load("out/in.nii.gz")
    assert result.get_data_dtype() == np.int16
    assert np.array_equal(result.dataobj, expected)
    assert np.array_equal(result.affine, image.affine)
    assert result.header.extensions[0].content == b"3: liver"


def changes(skerry, image, *options):
    np.save("in.npy", image)
    lines = skerry("clean", "in.npy", "-o", "out.npy", *options).stderr.splitlines()
    return [line for line in lines if not line.startswith("skerry: note")]


def test_it_says_what_changed(skerry, classes):
    options = ["--min-size", 2, "--fill-holes"]
    assert changes(skerry, classes[0], *options) == ["in.npy: removed 1 pixel and filled 5"]
    assert changes(skerry, classes[0], *options, "-q") == []
    assert changes(skerry, np.stack(classes), *options, "--slices") == [
        "in.npy[0]: removed 1 pixel and filled 5",
        "in.npy[1]: removed 0 pixels and filled 0",
    ]
    assert changes(skerry, classes[0] / 4, "--threshold", 0.1, "--largest", 1) == [
        "in.npy: removed 25 pixels and filled 0; the foreground lost 36.2%"
    ]


@pytest.mark.parametrize(("type_", "background"), [("uint8", 0), ("int64", -1), ("float32", 7)])
def test_classes_that_lost_over_a_tenth_are_named(skerry, type_, background):
    image = np.full((300, 500), background, type_)
    for value, stray in (1, 10), (2, 11), (3, 60):
        image[90 * value, : 100 - stray] = value
        image[90 * value + 2, :stray] = value
    assert changes(skerry, image, "--largest", 1, "--background", background) == [
        "in.npy: removed 61 pixels and filled 0; class 3 lost 40%, class 2 lost 11%"
    ]


@pytest.mark.parametrize("options", [[], ["--binary"]])
def test_the_changes_are_those_between_the_files(skerry, options):
    image = np.random.default_rng(3).choice([0, 5, 9], (150, 333), p=[0.25, 0.7, 0.05])
    image *= np.arange(333) % 40 < 30
    image[::2, 35] = 9
    (line,) = changes(skerry, image, "--min-size", 3, "--fill-holes", *options)
    before, after = image > 0 if options else image, np.load("out.npy")
    removed, filled = ((before != after) & (side != 0) for side in (before, after))
    assert line.startswith(f"in.npy: removed {removed.sum()} pixels and filled {filled.sum()}")
    if not options:
        assert line.endswith(f"; class 9 lost {100 * removed[image == 9].mean():.3g}%")


@pytest.mark.parametrize("options", [[], ["--threshold", 0]])
def test_no_data_does_not_count_as_filled(skerry, options):
    image = np.ones((5, 9), np.uint8)
    image[2, 2], image[2, 5:7] = 0, 255
    tifffile.imwrite("in.tif", image, extratags=[(42113, "s", 0, "255")])
    done = skerry("clean", "in.tif", "-o", "out.tif", "--fill-holes", *options)
    assert "in.tif: removed 0 pixels and filled 1\n" in done.stderr


def test_many_losses_are_summed_up(skerry):
    (line,) = changes(skerry, np.arange(21), "--min-size", 2)
    assert line.endswith("lost 100%, and 8 more lost over 10%")
    (line,) = changes(skerry, np.arange(5001), "--min-size", 2)
    assert line.startswith("in.npy: removed 5000 pixels")
    assert line.endswith("more classes lost pixels than can be named")


def test_a_halved_organ_is_named(skerry, data):
    path = data / "formats/nifti/example_seg.nii.gz"
    done = skerry("clean", path, "-o", "out.nii", "--largest", 1)
    before, after = (np.asarray(nibabel.load(name).dataobj) for name in (path, "out.nii"))
    lost = {v: np.mean(after[before == v] != v) for v in np.unique(before[before != after])}
    named = {int(value) for value in re.findall(r"class (\d+) lost", done.stderr)}
    assert named == {value for value, share in lost.items() if share > 0.1} != set()


def test_wrong_usage(skerry):
    assert "needs -o" in skerry("clean", "in.png", status=2).stderr
    assert "background" in skerry("clean", "a", "-o", "b/", "--background=none", status=2).stderr
    np.save("in.npy", np.array([[-1, 0]]))
    assert ".tif" in skerry("clean", "in.npy", "-o", "out.png", status=1).stderr
