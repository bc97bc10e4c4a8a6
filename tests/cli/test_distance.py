"""skerry distance, against SciPy."""

import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image
from scipy.ndimage import distance_transform_edt as edt

from cli import reference


def by_value(classes, spacing=None):
    return sum(edt(classes == value, spacing) for value in np.unique(classes) if value)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], edt),
        (["--spacing", "2,0.5"], lambda mask: edt(mask, (2, 0.5))),
        (["--squared"], lambda mask: edt(mask) ** 2),
        (["--signed"], lambda mask: edt(mask) - edt(~mask)),
        (["--border"], lambda mask: edt(np.pad(mask, 1))[1:-1, 1:-1]),
        (["--invert"], lambda mask: edt(~mask)),
        (["--background", "white"], lambda mask: edt(~mask)),
        (["--background", "none"], lambda mask: edt(mask) + edt(~mask)),
        (["--wrap", "1"], lambda mask: np.hsplit(edt(np.tile(mask, 3)), 3)[1]),
    ],
)
def test_options(skerry, mask, options, expected):
    Image.fromarray(mask).save("in.png")
    done = skerry("distance", "in.png", "-o", "out.tif", *options)
    distances = tifffile.imread("out.tif")
    assert distances.dtype == np.float32
    assert_close(distances, expected(mask))
    assert done.stdout.startswith("in.png: greatest ")
    assert_close(float(done.stdout.split()[-1]), distances.max())


@pytest.mark.parametrize("type_", ["float64", "uint16", "int32", "uint32", "int64"])
def test_types(skerry, mask, type_):
    np.save("in.npy", ~mask)
    done = skerry("distance", "in.npy", "-o", "out.npy", "--squared", "--distance-type", type_)
    squares = np.load("out.npy")
    assert squares.dtype == type_
    assert np.array_equal(squares, np.rint(edt(~mask) ** 2))
    assert done.stdout == f"in.npy: greatest squared distance {int(squares.max())}\n"


def test_squares_that_do_not_fit_fail_only_their_file(skerry, mask):
    os.mkdir("in")
    Image.fromarray(np.tile(mask, 6)).save("in/long.png")
    Image.fromarray(mask).save("in/short.png")
    options = ["in", "-o", "out", "--squared", "--distance-type", "uint16", "--format", "png"]
    error = skerry.error(*options, command="distance")
    assert "in/long.png" in error
    assert "too large for uint16" in error
    assert os.listdir("out") == ["short.png"]
    assert np.array_equal(Image.open("out/short.png"), np.rint(edt(mask) ** 2))


def test_classes_and_thresholds(skerry, mask):
    classes = mask * (1 + np.arange(51) // 9)
    reference.with_palette(classes, np.random.default_rng(0).integers(1, 255, (7, 3))).save("a.png")
    skerry("distance", "a.png", "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].photometric == tifffile.PHOTOMETRIC.MINISBLACK
        assert_close(file.asarray(), by_value(classes))
    assert_close(skerry.array("distance", "a.png", "--binary"), edt(mask))
    np.save("b.npy", classes / 10)
    assert_close(skerry.array("distance", "b.npy", "--threshold", 0.25), edt(classes > 2))
    assert_close(skerry.array("distance", "b.npy", "--by-value"), by_value(classes))
    assert "--threshold" in skerry.error("b.npy", "-o", "out.npy", command="distance")


def test_an_image_without_background(skerry):
    np.save("in.npy", np.ones((5, 7), bool))
    assert "infinite; --border" in skerry("distance", "in.npy", "-o", "out.npy").stdout
    assert np.isposinf(np.load("out.npy")).all()
    assert skerry.array("distance", "in.npy", "--border").max() == 3


def test_a_folder_goes_to_formats_that_hold_floats(skerry, mask):
    os.mkdir("in")
    Image.fromarray(mask).save("in/a.png")
    Path("in/b.png").write_bytes(Path("in/a.png").read_bytes()[:60])
    mask.tofile("in/c_51x37_8u.raw")
    assert "in/b.png" in skerry.error("in", "-o", "out", "-q", command="distance")
    assert sorted(os.listdir("out")) == ["a.tif", "c_51x37_8u.npy"]
    assert_close(tifffile.imread("out/a.tif"), edt(mask))
    assert_close(np.load("out/c_51x37_8u.npy"), edt(mask))


def test_a_nifti_keeps_its_place_but_not_its_classes(skerry):
    classes = np.random.default_rng(0).integers(0, 3, (4, 5, 6)).repeat(3, 1).astype("i2")
    matrix = np.array([[-0.5, 0, 0, 9], [0, 0.75, 0, 8], [0, 0, 2, 7], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(classes.T, matrix)
    image.header.set_intent("label")
    image.header.set_slope_inter(2, 0)
    image.header["cal_max"] = 4
    image.header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"2 is the liver"))
    image.to_filename("in.nii.gz")
    done = skerry("distance", "in.nii.gz", "-o", "out.nii.gz")
    assert done.stdout.endswith(" mm\n")
    assert "its distances are in mm" in done.stderr
    result = nibabel.load("out.nii.gz")
    assert_close(result.get_fdata().T, by_value(classes, (2, 0.75, 0.5)))
    assert np.array_equal(result.affine, matrix)
    assert not (
        result.header["intent_code"] or result.header["cal_max"] or result.header.extensions
    )
    assert_close(skerry.array("distance", "in.nii.gz", "--spacing", 1), by_value(classes))
    options = ["in.nii.gz", "-o", "out.npy", "--spacing", "1,2"]
    assert "--spacing has 2 numbers" in skerry.error(*options, command="distance")


@pytest.mark.parametrize("no_data", [0, 9])
def test_a_map_keeps_its_place_but_no_scale_or_no_data(skerry, surveyed, no_data):
    grid = rasterio.Affine(30, 0, 5e5, 0, -30, 4e6)
    values = surveyed.astype("u1")
    reference.save_geotiff("in.tif", values, scales=[2], nodata=no_data, transform=grid)
    skerry("distance", "in.tif", "-o", "out.tif")
    with rasterio.open("out.tif") as file:
        assert (file.transform, file.crs.to_epsg()) == (grid, 32633)
        assert (file.nodata, file.scales) == (None, (1,))
        assert_close(file.read(1), by_value(values * (values != no_data), 30))


def test_batches_and_the_gpu(skerry, mask, gpu):
    os.mkdir("in")
    frames = np.uint8([mask, ~mask])
    tifffile.imwrite("in/a.tif", frames, imagej=True, metadata={"axes": "TYX"})
    tifffile.imwrite("in/b.tif", frames[0, :20])
    for device in "cpu", "cuda":
        done = skerry("distance", "in", "-o", device, "--device", device, env=gpu)
        names = [line.split(":")[0] for line in done.stdout.splitlines()]
        assert names == ["in/a.tif[0]", "in/a.tif[1]", "in/b.tif"]
        assert_close(tifffile.imread(f"{device}/a.tif"), [edt(frame) for frame in frames])
        assert_close(tifffile.imread(f"{device}/b.tif"), edt(mask[:20]))
