"""A named or repeated --intensity."""

import os

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from cli import reference


@pytest.fixture
def shades(skerry, mask):
    values = np.random.default_rng(3).integers(0, 200, mask.shape, np.uint8)
    np.save("in.npy", mask)
    np.save("dapi.npy", values)
    return values


def means(values, mask):
    labels = reference.label(mask)
    return pytest.approx(ndimage.mean(values, labels, np.arange(1, labels.max() + 1)))


def test_files_and_folders_of_any_type(skerry, mask, shades):
    os.mkdir("gfp")
    Image.fromarray(shades // 2).save("gfp/in.png")
    np.save("a=b.npy", shades / -7)
    given = ["dapi.npy", "gfp/", 'x;"y=a=b.npy', "a=b.npy"]
    rows = reference.rows(skerry, "in.npy", *[f"--intensity={text}" for text in given])
    expected = {"dapi": shades, "gfp": shades // 2, 'x;"y': shades / -7, "a=b": shades / -7}
    for name, values in expected.items():
        assert [float(row[f"intensity_mean-{name}"]) for row in rows] == means(values, mask)


def test_one_name_and_a_batch(skerry, mask, shades):
    np.save("in.npy", [mask, mask])
    np.save("dapi.npy", [shades, shades // 3])
    options = ["in.npy", "--slices", "--intensity", "blue=dapi.npy"]
    found = reference.column(skerry, "intensity_mean-blue", *options)
    assert found[len(found) // 2 :] == means(shades // 3, mask)


def test_the_widest_table(skerry, shades):
    np.save("volume.npy", np.ones((5, 5, 5), "u1"))
    options = [f"--intensity=c{i}=self" for i in range(8)]
    options += ["--columns", "intensity_sum,intensity_std,intensity_median,centroid_weighted"]
    rows = reference.rows(skerry, "in.npy", "volume.npy", "--moments", *options)
    assert [rows[i]["centroid_weighted-2-c7"] for i in (0, -1)] == ["", "2"]
    assert "8 times" in skerry.error("in.npy", *options, "--intensity=self", status=2)


def test_keep_by_a_channel(skerry, mask, shades):
    options = ["--intensity", "self", "--intensity", "dapi.npy"]
    options += ["--keep", "intensity_max-dapi=190:"]
    labels = reference.label(mask)
    kept = np.isin(labels, labels[mask & (shades >= 190)])
    assert np.array_equal(skerry.array("clean", "in.npy", *options), kept)
    assert np.array_equal(skerry.labels("in.npy", *options) > 0, kept)


def test_failures_name_their_cause(skerry, shades):
    options = ["in.npy", "--stats", "out.csv", "--intensity", "self", "--intensity"]
    assert "gone.npy" in skerry.error(*options, "gone.npy")
    assert "comma" in skerry.error(*options, "a,b=self", status=2)
    assert "overwrite the input" in skerry.error(*options, "dapi.npy", "-o", "dapi.npy", status=2)
    np.save("in.npy", np.eye(1500, dtype="u1"))
    assert "cannot work in slabs" in skerry.error(*options, "b=self", "--memory", "8MiB")
