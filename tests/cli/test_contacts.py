"""skerry label --contacts."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import tifffile

from cli import reference

HEADER = "file,label_a,label_b,num_pairs,area"


def contacts(skerry, *arguments):
    return skerry("label", *arguments, "--contacts", "-").stdout.splitlines()


def expected(labels):
    pairs = Counter()
    for turned in (np.moveaxis(labels, axis, 0) for axis in range(labels.ndim)):
        sides = np.sort([turned[1:].ravel(), turned[:-1].ravel()], axis=0).T.tolist()
        pairs.update((a, b) for a, b in sides if 0 < a < b)
    return [HEADER, *(f"in.npy,{a},{b},{n},{n}" for (a, b), n in sorted(pairs.items()))]


@pytest.mark.parametrize("shape", [(20, 31), (6, 7, 8), (600, 600)])
def test_of_components_and_of_instances(skerry, shape):
    values = np.random.default_rng(0).integers(0, 9, shape, np.uint64)
    np.save("in.npy", values)
    assert contacts(skerry, "in.npy") == expected(reference.label(values))
    assert contacts(skerry, "in.npy", "--instances") == expected(values)


def test_beside_other_outputs(skerry):
    np.save("in.npy", np.random.default_rng(0).integers(0, 4, (20, 31)))
    labels = skerry.labels("in.npy", "--min-size", 3, "--stats", "s.csv", "--contacts", "to/c.csv")
    assert Path("to/c.csv").read_text().splitlines() == expected(labels)
    assert Path("s.csv").read_text().count("\n") == labels.max() + 1


def test_batches_and_units_share_a_table(skerry):
    values = np.array([[1, 2]] * 5, "u1")
    np.save("a.npy", [values * 0, values])
    tifffile.imwrite("b.tif", values, imagej=True, resolution=(1, 0.5), metadata={"unit": "um"})
    assert contacts(skerry, ".", "--slices") == [
        "file,image,label_a,label_b,num_pairs,area,unit",
        "./a.npy,1,1,2,5,5,",
        "./b.tif,,1,2,5,10,um",
    ]
    assert contacts(skerry, "b.tif", "--spacing", 3)[1] == "b.tif,1,2,5,15"
    assert contacts(skerry, "b.tif", "--binary", "--spacing", 1) == [HEADER]


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("c.csv --stats c.csv", 2, "both be written"),
        ("- --stats -", 2, "standard output"),
        ("- --json", 2, "standard output"),
        ("c.png", 2, "--contacts writes CSV"),
        ("notes.txt", 2, "--overwrite replaces it"),
        ("c.csv --wrap 0", 2, "one of --contacts and --wrap"),
        ("c.csv --instances --min-size 2", 2, "as they are"),
        ("c.csv --memory 8MiB", 1, "--contacts cannot work in slabs"),
    ],
)
def test_refusals(skerry, options, status, message):
    np.save("in.npy", np.eye(1500, dtype="u1"))
    Path("notes.txt").write_text("mine")
    assert message in skerry.error("in.npy", "--contacts", *options.split(), status=status)
    assert not Path("c.csv").exists()
