"""Inputs that change under the command, the user's own files, and closed standard streams."""

import os
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

WRITERS = {
    "npy": np.save,
    "tif": tifffile.imwrite,
    "png": lambda name, image: Image.fromarray(image).save(name, compress_level=0),
    "pgm": lambda name, image: Image.fromarray(image).save(name),
    "nii": lambda name, image: nibabel.Nifti1Image(image.T, np.eye(4)).to_filename(name),
}


@pytest.fixture
def label_and_truncate(skerry, build):
    """Labels while `victim` is cut to `size` just after being opened, and gives the one error."""
    skerry.path = build / "tests/skerry_watched"

    def run(victim, size, *arguments):
        environment = os.environ | {"TRUNCATED_FILE": victim, "TRUNCATED_SIZE": str(size)}
        return skerry.error(*arguments, "--stats", "t.csv", "--threads", 6, "-q", env=environment)

    return run


@pytest.fixture(scope="module")
def large():
    return (np.random.default_rng(1).random((2000, 2000)) < 0.8).astype(np.uint8)


@pytest.mark.parametrize(
    ("extension", "size", "options"),
    [
        *[(extension, 5000, []) for extension in WRITERS],
        ("npy", 4_000_100, []),  # within the last page, which raises no signal
        ("npy", 5000, ["--threshold", "otsu"]),
        ("npy", 5000, ["--memory", "32MiB"]),
    ],
)
def test_a_file_truncated_meanwhile_fails_alone(
    label_and_truncate, large, extension, size, options
):
    victim = f"2.{extension}"
    WRITERS[extension](victim, large)
    for name in "1.npy", "3.npy":
        np.save(name, np.eye(3, dtype=bool))
    arguments = ["1.npy", victim, "3.npy", "-o", "out", "--format", "npy", *options]
    error = label_and_truncate(victim, size, *arguments)
    assert error == f"skerry: {victim}: the file was truncated or changed while being read"
    assert sorted(os.listdir("out")) == ["1.npy", "3.npy"]
    assert [row[:5] for row in Path("t.csv").read_text().split()] == ["file,", "1.npy", "3.npy"]
    assert not list(Path().glob(".skerry*"))


@pytest.mark.parametrize("options", [[], ["--memory", "32MiB"]])
def test_intensities_truncated_meanwhile_are_named(label_and_truncate, large, options):
    np.save("in.npy", large)
    np.save("shades.npy", large)
    error = label_and_truncate("shades.npy", 5000, "in.npy", "--intensity", "shades.npy", *options)
    assert "its intensity image shades.npy: the file was truncated" in error
    assert sorted(os.listdir()) == ["in.npy", "shades.npy"]


@pytest.mark.parametrize("command", ["label", "clean"])
@pytest.mark.parametrize("extension", ["tif", "png", "nii"])
def test_originals_in_the_output_folder_need_overwrite(skerry, mask, command, extension):
    os.mkdir("masks")
    os.mkdir("images")
    for name in "a", "b":
        Image.fromarray(mask).save(f"masks/{name}.png")
    original = Path(f"images/b.{extension}")
    WRITERS[extension](str(original), mask.astype(np.uint8) * 77)
    before = original.read_bytes()
    arguments = [command, "masks", "-o", "images", "--format", extension]
    message = skerry(*arguments, status=2).stderr
    assert f"{original} exists" in message
    assert "--overwrite" in message
    assert os.listdir("images") == [original.name]
    assert original.read_bytes() == before
    skerry(*arguments, "--overwrite")
    assert original.read_bytes() != before
    skerry(*arguments)  # its own files


def test_arrays_in_a_folder_always_need_overwrite(skerry, mask):
    np.save("in.npy", mask)
    for _ in range(2):
        skerry("label", "in.npy", "-o", "named.npy")
    skerry("label", "in.npy", "-o", "out/")
    assert "--overwrite" in skerry.error("in.npy", "-o", "out/", status=2)
    skerry("label", "in.npy", "-o", "out/", "--overwrite")
    assert "the input" in skerry.error("in.npy", "-o", "./", "--overwrite", status=2)


@pytest.mark.parametrize(
    ("option", "victim"), [("--preview", "a.png"), ("-o", "a.png"), ("--stats", "a.001")]
)
def test_an_option_without_its_name_takes_no_image(skerry, mask, option, victim):
    Image.fromarray(mask).save(victim, "PNG")
    Image.fromarray(mask).save("b.png")
    before = Path(victim).read_bytes()
    assert "--overwrite" in skerry.error(option, victim, "b.png", status=2)
    assert Path(victim).read_bytes() == before
    skerry("label", option, victim, "b.png", "--overwrite")
    skerry("label", option, victim, "b.png")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_streams_leave_the_table_clean(skerry, mask, closed):
    np.save("in.npy", mask)
    skerry("label", "in.npy", "--stats", "expected.csv")
    line = f'"$0" label in.npy missing.npy --stats t.csv {closed}'
    assert subprocess.run(["sh", "-c", line, skerry.path], capture_output=True).returncode == 1
    assert Path("t.csv").read_text() == Path("expected.csv").read_text()


def test_a_table_for_a_closed_stream_is_an_error(skerry, mask):
    np.save("in.npy", mask)
    done = skerry("label", "in.npy", "--stats", "-", status=1, preexec_fn=lambda: os.close(1))
    assert "could not write" in done.stderr
