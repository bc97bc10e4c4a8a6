"""--columns, --instances, --keep, --values, --joint, and --min-size with a unit."""

import csv
import io
import os

import nibabel
import numpy as np
import pytest
import tifffile
from skimage import measure

from cli import reference


@pytest.fixture
def classes(skerry):
    """In in.npy: a ring of 1 (24 pixels) against a block of 2 (10), and a speck of each."""
    values = np.zeros((12, 14), np.uint8)
    values[1:6, 1:6] = values[11, 0] = 1
    values[1:6, 6:8] = values[9, 9] = 2
    values[3, 3] = 0
    np.save("in.npy", values)
    return values


def sizes(skerry, *arguments):
    return reference.column(skerry, "num_pixels", *arguments)


def save_calibrated(name, values, size, unit):
    place = {"resolution": (1 / size, 1 / size), "metadata": {"unit": unit}}
    tifffile.imwrite(name, values, imagej=True, **place)


def test_columns_are_scikit_images_in_the_files_unit(skerry, mask):
    save_calibrated("in.tif", mask.astype("u1"), 4, "um")
    names = ["perimeter", "solidity", "euler_number", "feret_diameter_max"]
    rows = reference.rows(skerry, "in.tif", "--columns", ",".join(names))
    expected = measure.regionprops_table(measure.label(mask), properties=names, spacing=(4, 4))
    for name in names:
        assert [float(row[name]) for row in rows] == pytest.approx(expected[name])


def test_a_folder_of_images_and_volumes(skerry):
    np.save("a.npy", np.ones((3, 3), bool))
    np.save("b.npy", np.ones((5, 5, 5), bool))
    np.save("c.npy", np.ones((5, 5), bool))
    options = ["--columns", "centroid_weighted,euler_number", "--intensity", "self"]
    rows = reference.rows(skerry, ".", *options)
    assert [row["centroid_weighted-2"] for row in rows] == ["", "2", ""]
    assert [row["euler_number"] for row in rows] == ["1"] * 3
    done = skerry("label", ".", "--columns", "perimeter", "--stats", "-", status=1)
    assert "b.npy: the column perimeter is for images of 2 axes" in done.stderr
    assert [row["perimeter"] for row in csv.DictReader(io.StringIO(done.stdout))] == ["8", "16"]


def test_instances(skerry, classes):
    assert sizes(skerry, "in.npy", "--instances") == [25, 11]
    assert sizes(skerry, "in.npy", "--instances", "--keep", "area=:20") == [11]
    np.save("batch.npy", [classes, classes * (classes == 2), classes * 3])
    assert reference.column(skerry, "label", "batch.npy", "--slices", "--instances") == [
        1,
        2,
        2,
        3,
        6,
    ]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("--keep area=10:", [24, 10]),
        ("--keep area=:10 --keep touches_border=False", [10, 1]),
        ("--keep touches_border=true", [1]),
        ("--keep euler_number=-3:0", [24]),
        ("--keep area=40 --spacing 2", [10]),
        ("--keep intensity_max=2 --intensity self --largest 1", [10]),
        ("--min-size 11 --values 2", [24, 1]),
        ("--min-size 0.1mm2 --spacing 0.1", [24, 10]),
    ],
)
def test_label_and_clean_choose_alike(skerry, classes, options, kept):
    arguments = ["in.npy", *options.split()]
    assert sizes(skerry, *arguments) == kept
    labels = skerry.labels(*arguments)
    assert np.bincount(labels.ravel())[1:].tolist() == kept
    done = skerry("clean", *arguments, "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), classes * (labels > 0))
    assert f"removed {36 - sum(kept)} pixel" in done.stderr


def test_joint(skerry, classes):
    cleaned = skerry.array("clean", "in.npy", "--joint", "--min-size", 30)
    classes[8:] = 0
    assert np.array_equal(cleaned, classes)


@pytest.mark.parametrize(("value", "area"), [(1, 99), (2, 75)])
def test_values_leave_no_data_empty(skerry, surveyed, value, area):
    reference.save_geotiff("in.tif", surveyed.astype("u1"), nodata=9)
    options = ["in.tif", "--fill-holes", "--values", value]
    assert sizes(skerry, *options) == [area, 1]
    skerry("clean", *options, "-o", "out.tif")
    cleaned = tifffile.imread("out.tif")
    assert (cleaned == 1).sum() == area + 1
    assert np.array_equal(cleaned == 9, surveyed == 9)


def test_sizes_follow_each_files_calibration(skerry, classes):
    os.mkdir("in")
    save_calibrated("in/a.tif", classes, 2, "um")
    save_calibrated("in/b.tif", classes, 2, "mm")
    assert skerry.counts("in", "--min-size", "40um2") == [2, 4]
    assert "--keep is in um" in skerry("label", "in/a.tif", "--keep", "area=40:").stderr
    assert "not calibrated" in skerry.error("in.npy", "--min-size", "40um2")
    assert "3 axes, not 2" in skerry.error("in/a.tif", "--min-size", "1mL")
    scan = nibabel.Nifti1Image(np.dstack([classes] * 2), np.diag([5.0, 5, 2, 1]))
    scan.header.set_xyzt_units("mm")
    scan.to_filename("in.nii")
    assert sorted(sizes(skerry, "in.nii", "--min-size", "1mL")) == [20, 48]
    assert sizes(skerry, "in.nii", "--min-size", "1001mm3") == [48]


@pytest.mark.parametrize(
    "options", ["--keep area=2:", "--values 1 --largest 1", "--instances", "--columns perimeter"]
)
def test_what_slabs_cannot_do_is_refused(skerry, options):
    np.save("in.npy", np.eye(1500, dtype="u1"))
    arguments = ["in.npy", "--stats", "out.csv", *options.split(), "--memory"]
    error = skerry.error(*arguments, "8MiB")
    assert f"{options.split()[0]} cannot work in slabs" in error
    skerry("label", *arguments, "1GiB")


def test_what_slabs_can_do(skerry):
    np.save("in.npy", np.eye(1500, dtype="u1"))
    options = ["--columns", "extent", "--min-size", "9mm2", "--spacing", 1, "--memory", "8MiB"]
    assert reference.column(skerry, "extent", "in.npy", *options) == [1 / 1500]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label --columns extent", "--columns needs --stats"),
        ("label --stats - --columns surface_area,solidty", "the nearest is solidity"),
        ("label --stats - --columns intensity_std", "needs an intensity image"),
        ("label --stats t.csv --instances -o a.npy", "one of --instances and --output"),
        ("label --stats - --instances --connectivity 4", "--connectivity needs"),
        ("label --keep aera=1", "no column named 'aera'"),
        ("label --keep area", "--keep takes"),
        ("label --keep area=:", "--keep takes"),
        ("label --keep area=1:2:3", "--keep takes"),
        ("label --keep area=3:2", "lower bound above"),
        ("label --keep image=0", "the column image"),
        ("label --keep area=1 --intensity self", "no --keep names"),
        ("label --values 1", "--values needs"),
        ("label --values 1, --largest 1", "--values takes"),
        ("label --values 1 --largest 1 --binary", "one of --values and --binary"),
        ("label --min-size 3mm", "--min-size takes"),
        ("label --min-size 3s2", "--min-size takes"),
        ("clean -o a.npy --joint --fill-holes", "--joint needs"),
        ("clean -o a.npy --keep num_pixels=1 --spacing 2", "--spacing needs"),
    ],
)
def test_wrong_usage(skerry, classes, line, message):
    assert message in skerry(*line.split(), "in.npy", status=2).stderr
