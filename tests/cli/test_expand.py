"""skerry expand, against SciPy and scikit-image."""

import os

import nibabel
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from scipy.ndimage import distance_transform_edt as edt
from skimage.segmentation import expand_labels

from cli import reference


@pytest.fixture
def classes():
    """Two bars and a square. No pixel within 4 of them is equally near to two."""
    values = np.zeros((30, 41), np.uint8)
    values[:12, :8] = 1
    values[:12, 12:20] = 2
    values[22:29, 28:36] = 3
    return values


@pytest.mark.parametrize("type_", ["uint8", "int16", "int64", "float32"])
def test_growing_keeps_the_type_and_values(skerry, classes, type_):
    values = classes.astype(type_) * 40
    tifffile.imwrite("in.tif", values)
    done = skerry("expand", "in.tif", "-o", "out.tif", "--by", 3.5)
    grown = tifffile.imread("out.tif")
    assert grown.dtype == type_
    assert np.array_equal(grown, expand_labels(values, 3.5))
    assert done.stderr == f"in.tif: added {np.sum(grown != values)} pixels\n"


@pytest.mark.parametrize("by", [["--by", "-2"], ["--by=-2"]])
def test_shrinking(skerry, classes, by):
    classes[:12, 8:12] = 2
    np.save("in.npy", classes)
    depth = sum(edt(classes == value) for value in (1, 2, 3))
    done = skerry("expand", *by, "in.npy", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), classes * (depth > 2))
    assert done.stderr == f"in.npy: removed {np.sum((depth > 0) & (depth <= 2))} pixels\n"
    depth = sum(edt(np.pad(classes == value, 1))[1:-1, 1:-1] for value in (1, 2, 3))
    assert np.array_equal(skerry.array("expand", "in.npy", *by, "--border"), classes * (depth > 2))


@pytest.mark.parametrize(
    ("options", "foreground"),
    [
        (["--binary"], [1, 2, 3]),
        (["--threshold", 1], [2, 3]),
        (["--invert"], [0]),
        (["--binary", "--background", 3], [0, 1, 2]),
    ],
)
def test_masks(skerry, classes, options, foreground):
    Image.fromarray(classes).save("in.png")
    mask = np.isin(classes, foreground)
    for by, expected in (2, edt(~mask, (1, 2)) <= 2), (-2, edt(mask, (1, 2)) > 2):
        done = skerry("expand", "in.png", "-o", "out.png", "--by", by, "--spacing=1,2", *options)
        assert np.array_equal(Image.open("out.png"), 255 * expected)
        assert f" {np.sum(expected != mask)} pixels" in done.stderr


def test_wrapping(skerry, classes):
    np.save("in.npy", classes)
    expected = np.hsplit(expand_labels(np.tile(classes, 3), 3), 3)[1]
    assert np.array_equal(skerry.array("expand", "in.npy", "--by", 3, "--wrap", 1), expected)


def test_a_folder_keeps_its_colours_and_formats(skerry, classes):
    colours = np.uint8([[255, 255, 255], [200, 0, 0], [0, 90, 0], [0, 0, 0]])
    os.mkdir("in")
    reference.with_palette(classes, colours).save("in/palette.png")
    Image.fromarray(colours[classes]).save("in/rgb.tif")
    skerry("expand", "in", "-o", "out", "--by", 3, "--background", "white")
    grown = expand_labels(classes, 3)
    assert np.array_equal(Image.open("out/palette.png"), grown)
    assert np.array_equal(Image.open("out/palette.png").convert("RGB"), colours[grown])
    assert np.array_equal(tifffile.imread("out/rgb.tif"), colours[grown])


def test_a_calibrated_file_grows_in_its_unit(skerry):
    volume = np.zeros((9, 15, 15), np.int16)
    volume[4, 7, 7] = 5
    matrix = np.diag([0.5, 0.5, 2, 1])
    nibabel.Nifti1Image(volume.T, matrix).to_filename("in.nii")
    assert "--by is in mm" in skerry("expand", "in.nii", "-o", "out.nii", "--by", 2).stderr
    result = nibabel.load("out.nii")
    assert np.array_equal(result.affine, matrix)
    assert np.array_equal(result.dataobj, expand_labels(volume, 2, (2, 0.5, 0.5)).T)
    in_pixels = skerry.array("expand", "in.nii", "--by", 2, "--spacing", 1)
    assert np.array_equal(in_pixels, expand_labels(volume, 2))


@pytest.mark.parametrize("options", [[], ["--threshold", 0.5]])
@pytest.mark.parametrize("by", [2, -1])
def test_no_data_stays(skerry, surveyed, options, by):
    objects, unknown = surveyed == 1, surveyed == 9
    expected = (edt(~objects) <= by if by > 0 else edt(objects) > -by) & ~unknown
    reference.save_geotiff("in.tif", surveyed.astype("u1"), nodata=9)
    done = skerry("expand", "in.tif", "-o", "out.tif", "--by", by, *options)
    assert f" {np.sum(expected != objects)} pixels" in done.stderr
    with rasterio.open("out.tif") as file:
        result = file.read(1, masked=True)
    assert np.array_equal(result.mask, unknown)
    assert np.array_equal(result.filled(0), expected)

    reference.save_geotiff("page.tif", surveyed.astype("u1"), mask=~unknown)
    result = skerry.array("expand", "page.tif", "--by", by, "-q", *options)
    assert np.array_equal(result == 1, expected)


@pytest.mark.parametrize("options", [["--by", 3], ["--by", -1, "--threshold", "otsu"]])
def test_a_gpu_gives_the_same_batches(skerry, classes, gpu, options):
    os.mkdir("in")
    np.save("in/a.npy", np.stack([classes, 9 * classes[::-1]]))
    np.save("in/b.npy", classes[:20])
    run = ["expand", "in", "--slices", *options, "-o"]
    assert skerry(*run, "gpu", "--device", "cuda", env=gpu).stderr == skerry(*run, "cpu").stderr
    for name in "a.npy", "b.npy":
        assert np.array_equal(np.load(f"gpu/{name}"), np.load(f"cpu/{name}"))
        assert not np.array_equal(np.load(f"gpu/{name}") > 0, np.load(f"in/{name}") > 0)
