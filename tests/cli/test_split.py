"""skerry label --split and --fill-holes."""

import os

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

from cli import reference

CENTRES = [(14, 12), (14, 28), (34, 50)]


@pytest.fixture
def pair():
    """Two discs that touch, and one alone."""
    y, x = np.indices((47, 65))
    return np.any([np.hypot(y - row, x - column) < 10 for row, column in CENTRES], axis=0)


@pytest.fixture
def package():
    return pytest.importorskip("skerry")


def test_touching_discs_are_two_in_every_result(skerry, pair):
    Image.fromarray(pair).save("in.png")
    assert skerry.counts("in.png") == [2]
    outputs = ["-o", "out.tif", "--preview", "p.png", "--stats", "t.csv"]
    assert skerry.counts("in.png", "--split", *outputs) == [3]
    labels = tifffile.imread("out.tif")
    assert np.array_equal(labels > 0, pair)
    assert [labels[centre] for centre in CENTRES] == [1, 2, 3]
    assert len({Image.open("p.png").getpixel(centre[::-1]) for centre in CENTRES}) == 3
    areas = np.bincount(labels.ravel())[1:]
    assert reference.column(skerry, "area", "in.png", "--split") == list(areas)
    assert skerry.counts("in.png", "--split", "--min-size", areas[2]) == [1]


def test_a_prominence_is_in_the_spacings_unit(skerry, pair):
    np.save("in.npy", pair)
    assert skerry.counts("in.npy", "--split=2") == skerry.counts("in.npy", "--split", 2) == [3]
    assert skerry.counts("in.npy", "--split=8") == [2]
    assert skerry.counts("in.npy", "--split=8", "--spacing", 4) == [3]

    calibration = {"resolution": (0.25, 0.25), "metadata": {"unit": "um"}}
    tifffile.imwrite("in.tif", pair.astype("u1"), imagej=True, **calibration)
    done = skerry("label", "in.tif", "--split=8")
    assert "3 components" in done.stdout
    assert "--split= is in um" in done.stderr
    assert len(reference.rows(skerry, "in.tif", "--split=8")) == 3
    done = skerry("label", "in.tif", "--split=8", "--spacing", 1)
    assert (done.stdout, done.stderr) == ("in.tif: 2 components\n", "")


def test_each_file_is_split_by_its_own_spacing(skerry, package, gpu):
    volume = ndimage.gaussian_filter(np.random.default_rng(0).random((12, 20, 22)), 1.5) > 0.5
    os.mkdir("in")
    for depth in 1, 4:
        matrix = np.diag([1, 1, depth, 1])
        nibabel.Nifti1Image(volume.T.astype("u1"), matrix).to_filename(f"in/{depth}.nii")
    expected = [package.label(volume, split=True, spacing=(z, 1, 1))[0] for z in (1, 4)]
    assert not np.array_equal(*expected)
    for device in "cpu", "cuda":
        skerry("label", "in", "-o", device, "--split", "--device", device, env=gpu)
        for depth, labels in zip((1, 4), expected, strict=True):
            assert np.array_equal(nibabel.load(f"{device}/{depth}.nii").get_fdata().T, labels)


def test_holes_are_filled_before_splitting_and_dropping(skerry, pair):
    holed = pair.copy()
    holed[13:16, 11:14] = holed[34, 50] = False
    tifffile.imwrite("in.tif", np.uint8([holed, pair]), photometric="minisblack")
    filled, whole = skerry.labels("in.tif", "--slices", "--fill-holes", "--split")
    assert np.array_equal(filled, whole)
    assert whole.max() == 3

    np.save("in.npy", holed)
    labels = reference.label(ndimage.binary_fill_holes(holed))
    assert np.array_equal(skerry.labels("in.npy", "--fill-holes"), labels)
    assert skerry.counts("in.npy", "--fill-holes", "--min-size", np.sum(labels == 2)) == [2]
    labels[13:16, 11:14] = 0
    assert np.array_equal(skerry.labels("in.npy", "--fill-holes=8"), labels)


@pytest.mark.parametrize("options", [[], ["--binary"], ["--threshold", 0.5], ["--split=99"]])
@pytest.mark.parametrize("marking", ["tag", "nan", "page"])
def test_no_data_is_never_filled(skerry, surveyed, options, marking):
    values = np.where(surveyed == 1, 7, surveyed).astype("u1")
    if marking == "nan":
        reference.save_geotiff("in.tif", np.where(values == 9, np.nan, values), nodata=np.nan)
    else:
        marks = {"nodata": 9} if marking == "tag" else {"mask": values != 9}
        reference.save_geotiff("in.tif", values, **marks)
    expected = reference.label(ndimage.binary_fill_holes(surveyed == 1) & (surveyed != 9))
    assert np.array_equal(skerry.labels("in.tif", "--fill-holes", *options), expected)
    rows = reference.rows(skerry, "in.tif", "--fill-holes", *options)
    assert [(row["num_pixels"], row["value"]) for row in rows] == [("99", "7"), ("1", "7")]


def test_files_with_and_without_no_data_share_a_gpu(skerry, surveyed, gpu):
    os.mkdir("in")
    np.save("in/a.npy", np.uint8(surveyed == 1))
    reference.save_geotiff("in/b.tif", surveyed.astype("u1"), nodata=9)
    np.save("in/c.npy", np.uint8(surveyed == 1))
    table = ["label", "in", "--fill-holes", "--split", "--stats", "-", "--device"]
    rows = skerry(*table, "cuda", env=gpu).stdout
    assert rows == skerry(*table, "cpu").stdout
    options = ["--fill-holes", "--largest", 1, "--device", "cuda", "--stats", "-"]
    rows = skerry("label", "in", *options, env=gpu).stdout.split()
    assert [row.split(",")[2] for row in rows] == ["area", "100", "99", "100"]


def test_real_nuclei(skerry, package, data):
    path = data / "masks/nuclei_human.png"
    labels, count = package.label(reference.read(path), split=True)
    assert np.array_equal(skerry.labels(path, "--split"), labels)
    assert len(reference.rows(skerry, path, "--split")) == count > 1.1 * skerry.counts(path)[0]
