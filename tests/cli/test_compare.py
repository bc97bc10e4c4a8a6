"""skerry compare, on two files and on two folders."""

import csv
import io
from pathlib import Path

import nibabel
import numpy as np
import pytest
from PIL import Image


def table(skerry, *arguments, **options):
    done = skerry("compare", *arguments, "--stats", "-", **options)
    return list(csv.DictReader(io.StringIO(done.stdout)))


@pytest.fixture
def folders(skerry):
    """Class 1 is matched once and missed once, and class 2 is in one case alone."""
    truth = np.zeros((9, 30), np.uint8)
    truth[2:7, 2:7] = 1
    prediction = truth.copy()
    prediction[4, 21] = 1
    for folder, images in [("t", [truth, truth]), ("p", [prediction, 2 * truth])]:
        Path(folder).mkdir()
        np.save(f"{folder}/a,1.npy", images[0])
        np.save(f"{folder}/b.npy", images[1])
    return truth, prediction


def test_two_files(skerry, folders):
    line = "t/a,1.npy: class 1: Dice 0.980, HD95 3, F1 0.667 (1 matched, 1 extra, 0 missed)\n"
    assert skerry("compare", "t/a,1.npy", "p/a,1.npy").stdout == line


def test_folders_give_rows_and_a_pooled_summary(skerry, folders):
    summary = skerry("compare", "t", "p", "--stats", "out/s.csv").stdout.splitlines()
    assert [line.split() for line in summary[1:]] == [
        ["1", "2", "1", "0.490", "3", "1", "1", "1", "0.500", "0.500"],
        ["2", "1", "1", "0.000", "-", "0", "1", "0", "0.000", "0.000"],
        ["all", "3", "2", "0.327", "3", "1", "2", "1", "0.400", "0.400"],
    ]
    rows = list(csv.DictReader(Path("out/s.csv").read_text().splitlines()))
    assert [(row["file"], row["value"], float(row["hausdorff"])) for row in rows] == [
        ("t/a,1.npy", "1", 15),
        ("t/b.npy", "1", np.inf),
        ("t/b.npy", "2", np.inf),
    ]


def test_a_gpu_gives_the_same_table(skerry, folders, gpu):
    assert table(skerry, "t", "p", "--device", "cuda", env=gpu) == table(skerry, "t", "p")


def test_formats_and_values_may_differ(skerry, folders):
    truth, prediction = folders
    expected = table(skerry, "t/a,1.npy", "p/a,1.npy")
    Image.fromarray(prediction * 255).save("white.png")
    np.save("floats.npy", prediction.astype(np.float32))
    np.save("chances.npy", prediction * 0.7 + 0.1)
    for arguments in ("white.png --binary", "floats.npy", "chances.npy --threshold 0.5"):
        assert table(skerry, "t/a,1.npy", *arguments.split()) == expected
    np.save("batch.npy", [truth, truth])
    rows = table(skerry, "batch.npy", "batch.npy", "--ndim", 2)
    assert [row["image"] for row in rows] == ["0", "1"]


def test_geometry(skerry):
    truth = np.zeros((12, 10, 8), np.uint8)
    truth[2:5, 2:6, 2:6] = 3
    moved = np.roll(truth, 2, 0)
    affine = np.diag([2.5, 1, 1, 1])
    flipped = np.diag([-2.5, 1, 1, 1])
    flipped[0, 3] = 27.5
    nibabel.save(nibabel.Nifti1Image(truth, affine), "t.nii")
    nibabel.save(nibabel.Nifti1Image(moved[::-1], flipped), "p.nii.gz")
    nibabel.save(nibabel.Nifti1Image(moved, np.eye(4)), "other.nii")
    (row,) = table(skerry, "t.nii", "p.nii.gz")
    assert (row["value"], float(row["hausdorff"]), row["unit"]) == ("3", 5, "mm")
    assert float(table(skerry, "t.nii", "p.nii.gz", "--spacing", 1)[0]["hausdorff"]) == 2
    assert "other.nii has another geometry" in skerry.error("t.nii", "other.nii", command="compare")


def test_files_that_do_not_pair_are_named_and_the_rest_is_done(skerry, folders):
    for name in ("t/lone", "p/stray", "t/c"):
        np.save(name, folders[0])
    np.save("p/c", folders[0][1:])
    done = skerry("compare", "t", "p", "--stats", "s.csv", status=1)
    assert "t/lone.npy: p has no image of the same name" in done.stderr
    assert "p/stray.npy: t has no image of the same name" in done.stderr
    assert "t/c.npy: its prediction p/c.npy has another shape" in done.stderr
    assert len(Path("s.csv").read_text().splitlines()) == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("t", "two files, or two folders"),
        ("t p/b.npy", "t is a folder, and p/b.npy is not"),
        ("t p --iou 0.3", "at least 0.5"),
        ("t p --instances --connectivity 4", "--instances"),
    ],
)
def test_wrong_usage(skerry, folders, arguments, words):
    assert words in skerry.error(*arguments.split(), status=2, command="compare")


def test_the_split_of_real_nuclei(skerry, data):
    for folder in ("drawn", "masks"):
        Path(folder).mkdir()
    images = dict(np.load(data / "nuclei/dsb2018.npz"))
    for index, truth in enumerate(images.values()):
        np.save(f"drawn/{index}.npy", truth)
        np.save(f"masks/{index}.npy", truth > 0)
    skerry("label", "masks", "--split", "-o", "split", "-q")
    matched = objects = 0
    for index, truth in enumerate(images.values()):
        a, b = truth[truth > 0], np.load(f"split/{index}.npy")[truth > 0]
        pairs, shared = np.unique(a.astype(int) << 32 | b, return_counts=True)
        both = np.bincount(a)[pairs >> 32] + np.bincount(b)[pairs & 0xFFFFFFFF]
        matched += np.sum(3 * shared > both)
        objects += len(np.unique(a)) + len(np.unique(b))
    summary = skerry("compare", "drawn", "split", "--instances", "-q").stdout.splitlines()
    total = dict(zip(summary[0].split(), summary[1].split(), strict=True))
    assert (int(total["matched"]), total["F1"]) == (matched, f"{2 * matched / objects:.3f}")
