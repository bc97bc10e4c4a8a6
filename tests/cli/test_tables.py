"""--stats, and the options that shape it."""

import csv
import io
import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage.measure import regionprops_table

from cli import reference


def parse(text):
    rows = list(csv.DictReader(io.StringIO(text, newline=""), strict=True))
    return {name: [row[name] for row in rows] for name in rows[0]}


def table(skerry, *arguments, **options):
    skerry("label", *arguments, "--stats", "table.csv", **options)
    return parse(Path("table.csv").read_bytes().decode())


def numbers(cells):
    return [float(cell) for cell in cells]


@pytest.mark.parametrize("spacing", [(0.5, 3), (2, 0.25, 1.5)])
def test_columns_equal_regionprops(skerry, spacing):
    random = np.random.default_rng(1)
    shape = (6, 9, 11)[-len(spacing) :]
    values = np.kron(random.choice([0, 0, 0, 5, -7], shape), np.ones([2] * len(shape), np.int16))
    intensity = random.random(values.shape)
    np.save("in.npy", values)
    tifffile.imwrite("intensity.tif", intensity)
    options = ["--intensity=intensity.tif", "--moments", "--spacing", ",".join(map(str, spacing))]
    columns = table(skerry, "in.npy", *options)

    names = ["label", "area", "bbox", "centroid", "num_pixels", "intensity_mean", "intensity_min"]
    names += ["intensity_max", "axis_major_length", "axis_minor_length"]
    names += ["eccentricity"] if values.ndim == 2 else []
    labels = reference.label(values)
    expected = regionprops_table(labels, intensity, names, spacing=spacing)
    for name, column in expected.items():
        assert numbers(columns[name]) == pytest.approx(column, abs=1e-6), name
    others = {"file", "value", "touches_border"} | ({"orientation"} if values.ndim == 2 else set())
    assert set(columns) - set(expected) == others
    assert columns["value"] == [str(values[labels == label][0]) for label in expected["label"]]
    inner = np.pad(np.ones(np.subtract(values.shape, 2), bool), 1)
    on_border = np.isin(expected["label"], labels[~inner])
    assert columns["touches_border"] == list(map(str, on_border))


def test_numbers_read_back_exactly(skerry):
    random = np.random.default_rng(2)
    values = random.standard_normal(20000) * 2.0 ** random.integers(-12, 60, 20000)
    values = np.concatenate([values, 2.0 ** np.arange(-9, 55), np.arange(1, 999) / 100, [1e300]])
    np.save("in.npy", values)
    cells = table(skerry, "in.npy", "--by-value")["value"]
    assert numbers(cells) == values.tolist()
    for cell, value in zip(cells, values.tolist(), strict=True):
        assert not 0.01 <= abs(value) < 1e15 or len(cell) <= len(repr(value))
    np.save("in.npy", np.array([2**64 - 1, 1], np.uint64))
    assert table(skerry, "in.npy")["value"] == [str(2**64 - 1), "1"]


def test_one_table_holds_images_volumes_and_batches(skerry):
    np.save("1,\n.npy", np.eye(2, dtype=bool))
    image = nibabel.Nifti1Image(np.ones((2, 3, 4, 2), np.uint8), np.diag([500, 500, 2000, 1]))
    image.header.set_xyzt_units("micron")
    image.to_filename("2.nii")
    np.save("3.npy", np.eye(3, dtype=bool))
    Path("4.png").touch()
    printed = skerry("label", ".", "--spacing", 1, "--stats", "-", status=1).stdout
    columns = table(skerry, ".", "--spacing", 1, status=1)
    assert parse(printed) == columns
    assert columns["file"] == ["./1,\n.npy", "./2.nii", "./2.nii", "./3.npy"]
    assert columns["image"] == ["", "0", "1", ""]
    assert columns["area"] == ["2", "24", "24", "3"]
    assert columns["centroid-2"] == ["", "0.5", "0.5", ""]
    assert columns["volume_mm3"] == ["", "12", "12", ""]


def save_box(name, voxel):
    """A box of 2 x 4 x 6 voxels along x, y and z."""
    image = nibabel.Nifti1Image(np.pad(np.ones((2, 4, 6), np.uint8), 9), np.diag([*voxel, 1]))
    image.header.set_xyzt_units("mm")
    image.to_filename(name)


@pytest.mark.parametrize("options", [[], ["--memory", "4MiB"]])
def test_calibrated_files_are_measured_in_their_unit(skerry, options):
    save_box("1.nii", (1, 1, 3))
    save_box("2.nii", (0.5, 1, 1))
    np.save("3.npy", np.ones((2, 2, 2), bool))
    columns = table(skerry, ".", "--moments", *options)
    assert columns["unit"] == ["mm", "mm", ""]
    assert columns["area"] == ["144", "24", "8"]
    assert columns["volume_mm3"] == ["144", "24", ""]
    assert columns["num_pixels"] == ["48", "48", "8"]
    assert columns["centroid-0"] == ["34.5", "11.5", "0.5"]
    length = np.sqrt(20 * np.var(np.arange(6)))
    assert numbers(columns["axis_major_length"])[:2] == pytest.approx([3 * length, length])

    columns = table(skerry, "1.nii", "--spacing", 1, *options)
    assert (columns["area"], columns["volume_mm3"]) == (["48"], ["144"])
    assert "unit" not in columns


@pytest.mark.parametrize(("unit", "cell"), [("micron", "um"), ('=1,"x"', '\'=1,"x"')])
def test_a_files_own_unit_stays_text(skerry, unit, cell):
    options = {"imagej": True, "resolution": (2, 4), "metadata": {"unit": unit}}
    tifffile.imwrite("in.tif", np.ones((4, 4), np.uint8), **options)
    columns = table(skerry, "in.tif")
    assert (columns["unit"], columns["area"]) == ([cell], ["2"])


def test_an_empty_image_gives_the_header(skerry):
    np.save("in.npy", np.zeros((0, 3), bool))
    assert skerry("label", "in.npy", "--stats", "-").stdout == (
        "file,label,area,bbox-0,bbox-1,bbox-2,bbox-3,centroid-0,centroid-1,value,num_pixels,"
        "touches_border\n"
    )


def test_names_stay_text(skerry):
    plain = ["a b,c.npy", 'say "x".npy', "two\r\nlines.npy", "細胞.npy", "a;=1.npy"]
    formulas = ["=1+1.npy", "+1.npy", "-1.npy", "@SUM(A1).npy", "\t=1.npy"]
    for name in plain + formulas:
        np.save(name, np.ones(1, bool))
    skerry("label", "--stats", "table.csv", "--", *plain, *formulas)
    names = parse(Path("table.csv").read_bytes().decode())["file"]
    assert names == plain + [f"./{name}" for name in formulas]


def test_intensities_pair_by_name(skerry, mask):
    os.mkdir("masks")
    os.mkdir("photos")
    for level in (1, 2, 3):
        Image.fromarray(mask).save(f"masks/{level}.png")
        tifffile.imwrite(f"photos/{level}.tif", np.full(mask.shape, level, np.uint16))
    columns = table(skerry, "masks", "--intensity", "photos")
    assert [Path(name).stem for name in columns["file"]] == columns["intensity_mean"]

    os.remove("photos/1.tif")
    tifffile.imwrite("photos/2.tif", np.ones(mask.shape[::-1]))
    done = skerry("label", "masks", "--intensity", "photos", "--stats", "-", status=1)
    missing, misshapen = done.stderr.splitlines()
    assert "no image of the same name" in missing
    assert "another shape" in misshapen
    assert set(parse(done.stdout)["file"]) == {"masks/3.png"}
    Image.fromarray(mask).save("photos/3.png")
    assert "both" in skerry.error("masks", "--intensity", "photos", "--stats", "-", status=2)


def test_intensities_from_another_channel(skerry, mask):
    Image.fromarray(np.dstack([mask * 9, mask * 70, mask * 200]).astype(np.uint8)).save("in.png")
    options = ["in.png", "--channel", "blue", "--threshold", "otsu", "--intensity", "self"]
    assert set(table(skerry, *options)["intensity_max"]) == {"200"}
    assert set(table(skerry, *options, "--intensity-channel", 1)["intensity_max"]) == {"70"}


def test_filters_and_periodic_axes(skerry):
    np.save("in.npy", np.array([[1, 0, 1, 1, 1, 0, 1, 0, 1]], np.uint8))
    assert skerry.labels("in.npy", "--wrap", "1").tolist() == [[1, 0, 2, 2, 2, 0, 3, 0, 1]]
    assert table(skerry, "in.npy", "--wrap", "0,1", "--min-size", 2)["area"] == ["2", "3"]
    assert skerry.labels("in.npy", "--largest", 1).tolist() == [[0, 0, 1, 1, 1, 0, 0, 0, 0]]
    assert "wrap" in skerry.error("in.npy", "--wrap", 2)
    assert "connectivity" in skerry.error("in.npy", "--connectivity", 26)
    assert "has 2 axes" in skerry.error("in.npy", "--stats", "t.csv", "--spacing", "1,1,1")


def test_a_table_never_replaces_good_data(skerry, mask):
    Image.fromarray(mask).save("image", "PNG")
    assert "overwrite the input" in skerry.error("image", "--stats", "image", status=2)
    assert "named like an image" in skerry.error("--stats", "a.png", "image", status=2)
    Path("table.csv").write_text("old")
    skerry.error("missing.png", "--stats", "table.csv")
    assert Path("table.csv").read_text() == "old"
    assert "No space" in skerry.error("image", "--stats", "/dev/full")
