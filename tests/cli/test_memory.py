"""--memory gives the same files as labelling in memory does, within its budget."""

import os
import pty
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image


def noise(shape, dtype="uint8", density=0.3):
    rng = np.random.default_rng(2)
    return (rng.integers(1, 4, shape) * (rng.random(shape) < density)).astype(dtype)


def assert_same_in_slabs(skerry, *arguments, memory="3MiB", suffix="npy", **options):
    outcomes = []
    for budget in [], ["--memory", memory]:
        outputs = ["-o", f"out.{suffix}", "--stats", "out.csv", "--json"]
        done = skerry("label", *arguments, *outputs, *budget, **options)
        written = Path(f"out.{suffix}").read_bytes(), Path("out.csv").read_text()
        outcomes.append((done.stdout, done.stderr, *written))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][3].count("\n") > 1
    assert not list(Path().glob(".skerry*"))


@pytest.mark.parametrize(
    ("shape", "dtype", "options"),
    [
        ((90, 30, 31), "uint8", []),
        ((90, 30, 31), "bool", ["--connectivity", 6, "--wrap", "0,2", "--moments"]),
        ((700, 130), ">i2", ["--min-size", 3, "--label-type", "int64", "--spacing", "2,3"]),
        ((700, 130), "float32", ["--largest", 5, "--intensity", "self"]),
        ((700, 130), "float64", ["--threshold", "otsu", "--label-type", "uint16"]),
        ((100_000,), "uint8", ["--background", "none", "--wrap", 0]),
        ((1, 1, 100_000), "uint64", []),
        ((3, 2, 200, 70), "int8", ["--slices", "--threshold", "otsu"]),
    ],
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_slabs_equal_the_whole(skerry, shape, dtype, options, order):
    np.save("in.npy", np.asarray(noise(shape, dtype), order=order))
    assert_same_in_slabs(skerry, "in.npy", *options)


def test_fortran_order_in_many_pieces(skerry):
    np.save("in.npy", np.asfortranarray(noise((130, 21, 5, 41), "float64", 0.01)))
    assert_same_in_slabs(skerry, "in.npy", "--ndim", 3, memory="1MiB")


def test_raw_files_and_intensities(skerry):
    noise((500, 200), "uint16").tofile("in_200x500_16u.raw")
    np.save("shades.npy", np.asfortranarray(noise((500, 200), "int32", 1)))
    assert_same_in_slabs(skerry, "in_200x500_16u.raw", "--intensity", "shades.npy", suffix="raw")


def test_through_a_gpu(skerry, simulated):
    np.save("in.npy", noise((40, 20, 21)))
    done = subprocess.run([skerry.path, "label", "in.npy", "--device", "cuda"], env=simulated)
    if done.returncode:
        pytest.skip("needs a build with kernels")
    assert_same_in_slabs(skerry, "in.npy", "--device", "cuda", env=simulated)


def test_small_and_large_files_share_a_table(skerry):
    os.mkdir("in")
    for name, shape in ("a", (5, 5)), ("b", (90, 30, 31)), ("c", (5, 6)):
        np.save(f"in/{name}.npy", noise(shape))
    whole = skerry("label", "in", "--stats", "-").stdout
    assert skerry("label", "in", "--stats", "-", "--memory", "3MiB").stdout == whole


@pytest.mark.parametrize("suffix", ["npy", "tif"])
def test_decoded_files_go_in_slabs_too(skerry, suffix):
    with tifffile.TiffWriter("in.tif") as file:
        for shape in (300, 210), (150, 190):
            file.write(noise(shape), compression="zlib", metadata=None)
            if suffix == "npy":
                break
    options = ["in.tif", "--intensity", "self", "--moments", "--min-size", 2, "--preview", "p.png"]
    assert_same_in_slabs(skerry, *options, memory="6MiB", suffix=suffix)


@pytest.fixture
def unsanitized(build):
    if "address" in (build / "CMakeCache.txt").read_text().split("SKERRY_SANITIZE:")[1][:40]:
        pytest.skip("sanitizers take memory of their own")


def peak_mebibytes(skerry, *arguments):
    # A child's peak starts at its parent's, so a small program starts and measures it.
    command = ["time", "-f", "%M", skerry.path, "label", "-q", *arguments]
    return int(subprocess.run(command, capture_output=True, check=True).stderr) / 1024


@pytest.mark.parametrize("density", [0.001, 0.2])
def test_the_peak_stays_within_the_budget(skerry, unsanitized, density):
    np.save("in.npy", np.tile(noise((16, 256, 256), density=density), (16, 1, 1)))
    options = ["--memory", "48MiB", "-o", "out.npy", "--min-size", "2"]
    assert peak_mebibytes(skerry, "in.npy", *options) <= 48


def test_conversions_count_towards_the_budget(skerry, unsanitized):
    rgba = np.zeros((3000, 3000, 4), np.uint8)
    rgba[:99] = [255, 0, 0, 255]
    Image.fromarray(rgba).save("in.png")
    options = ["in.png", "--invert", "--stats", "table.csv", "--memory"]
    assert "--memory" in skerry.error(*options, "80MiB")
    assert peak_mebibytes(skerry, *options, "160MiB") <= 160


def save_dots(name, side):
    image = np.zeros((side, side), bool)
    image[::2, ::2] = True
    Image.fromarray(image).save(name)


def test_a_table_of_many_dots_stays_within_the_budget(skerry, unsanitized):
    save_dots("in.png", 1600)
    assert peak_mebibytes(skerry, "in.png", "--stats", "slabs.csv", "--memory", "48MiB") <= 48
    skerry("label", "in.png", "--stats", "whole.csv")
    table = Path("whole.csv").read_bytes()
    assert table.count(b"\n") == 1 + 800 * 800
    assert Path("slabs.csv").read_bytes() == table


@pytest.mark.parametrize("options", [["--split"], ["--fill-holes"], ["--split", "--fill-holes"]])
def test_splitting_and_filling_need_the_whole_image(skerry, options):
    os.mkdir("in")
    np.save("in/large.npy", noise((2000, 1000)))
    np.save("in/small.npy", noise((100, 100)))
    error = skerry.error("in", "-o", "out", "--stats", "t.csv", "--memory", "30MiB", *options)
    assert "in/large.npy" in error
    assert f"{' and '.join(options)} cannot work in slabs" in error
    assert os.listdir("out") == ["small.npy"]
    assert np.array_equal(np.load("out/small.npy"), skerry.labels("in/small.npy", *options))


@pytest.mark.parametrize(
    "options",
    [
        *(
            f"{option} {more}"
            for option in ["--split", "--fill-holes"]
            for more in ["-o out.npy", "--stats t.csv", "--min-size 2"]
        ),
        "--keep solidity=0.9: -o out.npy",
        "--values 1 --largest 2",
        "--instances --stats t.csv --columns perimeter",
        "--instances --overlay o.png",
        "--binary --stats t.csv --columns intensity_median --intensity a=self --intensity b=self",
        "--contacts c.csv",
    ],
)
def test_the_least_budget_for_a_whole_image_holds(skerry, unsanitized, options):
    np.save("in.npy", noise((1000, 1500), density=0.7))
    command = [skerry.path, "label", "in.npy", *options.split(), "--memory"]
    budgets = (int(30 * 1.2**step) for step in range(20))
    refused = (
        (size, subprocess.run([*command, f"{size}MiB"], capture_output=True).returncode)
        for size in budgets
    )
    least = next(size for size, status in refused if not status)
    assert peak_mebibytes(skerry, *command[2:], f"{least}MiB") <= least


def test_a_batch_needs_scratch_only_for_the_images_under_way(skerry):
    np.save("in.npy", noise((100, 200, 200)))
    options = ["in.npy", "--split", "--memory", "64MiB", "--threads", 2]
    assert len(skerry.counts(*options, "--slices")) == 100
    assert "--split cannot" in skerry.error(*options)


@pytest.mark.parametrize("command", [["distance"], ["expand", "--by", "2"]])
def test_the_default_budget_counts_the_scratch_of_distances(skerry, unsanitized, command):
    os.mkdir("in")
    np.save("in/large.npy", np.zeros((6000, 6000), np.uint8))
    np.save("in/small.npy", noise((9, 9)))

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (500 * 2**20, 500 * 2**20))

    options = ["in", "-o", "out", "-q", "--threads", 1, *command[1:]]
    error = skerry.error(*options, command=command[0], preexec_fn=limit_memory)
    assert "in/large.npy: it needs at least" in error
    assert os.listdir("out") == ["small.npy"]


def test_the_default_budget_counts_tables(skerry, unsanitized):
    """Each of the first eight fits in the limit, but they do not together, and the last cannot."""
    os.mkdir("in")
    for i, side in enumerate([1400] * 8 + [4000]):
        save_dots(f"in/{i}.png", side)

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (500 * 2**20, 500 * 2**20))

    one_arena = os.environ | {"MALLOC_ARENA_MAX": "1"}  # each would reserve 64 MB of addresses
    options = ["--stats", "t.csv", "--threads", 8]
    done = skerry("label", "in", *options, status=1, preexec_fn=limit_memory, env=one_arena)
    assert done.stdout.count(": 490000 components") == 8
    (error,) = done.stderr.splitlines()
    assert "in/8.png: measuring its 4000000 components needs" in error
    assert "--memory" in error


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--memory", "100kB", "-o", "out.npy"], "--memory 100 kB is too small for the thinnest"),
        (["--memory", "5MB", "-o", "out.npy", "--stats", "out.csv"], "--memory 5 MB is too small"),
        (["--memory", "1MB", "-o", "out.tif"], "to NPY or raw"),
        (["--memory", "9MB", "-o", "out.raw", "--label-type", "uint16"], "than uint16 can number"),
    ],
)
def test_failures_leave_no_output(skerry, options, words):
    np.save("in.npy", noise((100, 100, 100)))
    assert words in skerry.error("in.npy", "--connectivity", 6, *options)
    assert os.listdir() == ["in.npy"]


@pytest.mark.parametrize("output", [["-o", "out.npy"], ["--stats", "out.csv"]])
def test_a_full_disk_leaves_no_output(skerry, output):
    np.save("in.npy", noise((3000, 100)))

    def shrink_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    message = skerry.error("in.npy", "--memory", "3MiB", *output, preexec_fn=shrink_disk)
    assert "could not write" in message
    assert os.listdir() == ["in.npy"]


def test_fractions_are_found_in_any_slab(skerry):
    image = noise((700, 130), "float32")
    image[600, 3] = 0.5
    np.save("in.npy", image)
    assert "not whole numbers" in skerry.error("in.npy", "--memory", "1MiB")


def test_progress_shows_on_a_terminal(skerry):
    np.save("in.npy", noise((700, 130)))
    screen, terminal = pty.openpty()
    subprocess.run(
        [skerry.path, "label", "in.npy", "--memory", "1MiB"], stderr=terminal, check=True
    )
    assert b"%" in os.read(screen, 1000)
    os.close(screen)
    os.close(terminal)
