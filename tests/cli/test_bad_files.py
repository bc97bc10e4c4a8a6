"""Damaged files, oversized headers, and outputs that cannot be finished."""

import os
import resource
import signal
import struct
import subprocess
import time
import zlib
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image

from cli import reference


def save_samples(mask):
    grey = mask.astype(np.uint8) * 255
    for name in ("a.png", "b.pgm", "c.jpg"):
        Image.fromarray(grey).save(name)
    Image.fromarray(mask).save("d.pbm")
    Image.fromarray(mask).save("e.tif", compression="group4")
    tifffile.imwrite("f.tif", np.stack([grey] * 5), compression="lzw")
    tifffile.imwrite("g.tif", np.stack([grey] * 5), imagej=True)
    tifffile.imwrite("h.tif", grey, tile=(16, 16))
    for name in ("i.nii", "j.nii.gz"):
        nibabel.Nifti1Image(grey, np.eye(4)).to_filename(name)
    np.save("k.npy", grey)
    grey.tofile("l_51x37_8u.raw")
    return sorted(Path().iterdir())


def test_a_truncated_file_is_an_error(skerry, mask):
    samples = save_samples(mask)
    Path("cut").mkdir()
    for path in samples:
        whole = path.read_bytes()
        # A TIFF file may end in a few bytes that say nothing about its pixels.
        for size in np.linspace(
            0, len(whole) - (40 if path.suffix == ".tif" else 1), 30, dtype=int
        ):
            Path(f"cut/{size}_{path.name}").write_bytes(whole[:size])
    done = skerry("label", "cut", "--threshold", 0, status=1)
    assert done.stdout == ""
    named = [line.split(": ")[1] for line in done.stderr.splitlines()]
    assert sorted(named) == sorted(map(str, Path("cut").iterdir()))


def test_changed_bytes_never_crash_or_pass_a_checksum(skerry, mask):
    random = np.random.default_rng(1)
    samples = save_samples(mask)
    Path("changed").mkdir()
    for path in samples:
        for i in range(40):
            content = bytearray(path.read_bytes())
            content[random.integers(min(len(content), 400))] ^= 1 << random.integers(8)
            Path(f"changed/{i}_{path.name}").write_bytes(content)
    options = ["--threshold", 0, "--max-pixels", 1e6]
    for line in skerry.json("changed", *options, status=1):
        if line["file"].endswith((".png", ".gz")):
            assert line["count"] == reference.label(mask).max()


def test_other_files_are_still_done(skerry, mask):
    Image.fromarray(mask).save("1.png")
    Path("2.png").write_text("not an image")
    Image.fromarray(mask).save("3.bmp")
    np.save("4.npy", np.zeros((2, 2), complex))
    Image.fromarray(mask).save("5.png", save_all=True, append_images=[Image.fromarray(~mask)])
    Image.fromarray(mask).save("6.png")
    done = skerry("label", ".", "missing.png", "-o", "out", status=1)
    causes = ["damaged", "unsupported", "<c16", "animated", "No such file"]
    for line, cause in zip(done.stderr.splitlines(), causes, strict=True):
        assert cause in line
    assert sorted(os.listdir("out")) == ["1.tif", "6.tif"]


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    size = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + size) + chunk(b"IDAT" + zlib.compress(b"\0"))


def test_oversized_headers_are_refused(skerry):
    side = 2**22
    Path("a.png").write_bytes(png_header(side, side))
    Path("b.pgm").write_text(f"P5 {side} {side} 255\n")
    with open("c.npy", "wb") as file:
        header = {"descr": "|u1", "fortran_order": False, "shape": (side, side)}
        np.lib.format.write_array_header_1_0(file, header)
    header = nibabel.Nifti2Header()
    header.set_data_shape((side, side))
    Path("d.nii").write_bytes(header.binaryblock + bytes(4))
    tifffile.imwrite("e.tif", np.zeros((2, 2), np.uint8), compression="zlib", metadata=None)
    with tifffile.TiffFile("e.tif", mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages[0].tags[tag].overwrite(side)
    for name in os.listdir():
        assert "--max-pixels" in skerry.error(name)
        assert "GiB of memory" in skerry.error(name, "--max-pixels", 1e15)


def test_the_limit_is_adjustable(skerry, mask):
    Image.fromarray(mask).save("in.png")
    assert "the limit is" in skerry.error("in.png", "--max-pixels", mask.size - 1)
    assert skerry.counts("in.png", "--max-pixels", mask.size) == [reference.label(mask).max()]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


@pytest.mark.parametrize("extension", ["npy", "png", "tif", "nii", "nii.gz", "raw", "csv"])
def test_a_full_disk_keeps_the_old_output(skerry, extension):
    np.save("in.npy", np.random.default_rng(1).integers(0, 9, (100, 100)))
    output = Path(f"out.{extension}")
    output.write_text("old")
    option = "--stats" if extension == "csv" else "-o"
    assert "File too large" in skerry.error("in.npy", option, output, preexec_fn=limit_file_size)
    assert output.read_text() == "old"
    assert sorted(os.listdir()) == ["in.npy", output.name]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_only_whole_files(skerry, number):
    np.save("in.npy", np.random.default_rng(1).integers(0, 9, (600, 600), np.uint8))
    os.mkdir("many")
    os.mkdir("out")
    for i in range(300):
        os.link("in.npy", f"many/{i}.npy")
    command = [skerry.path, "label", "many", "-q", "-o", "out", "--format", "tif"]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as run:
        while len(os.listdir("out")) < 4 and run.poll() is None:
            time.sleep(0.001)
        run.send_signal(number)
    assert run.returncode == -number
    expected = skerry.labels("in.npy")
    for path in Path("out").iterdir():
        assert path.suffix == ".tif"
        assert np.array_equal(tifffile.imread(path), expected)


@pytest.mark.parametrize("output", ["in.png", "./new/../in.png", "link.png", "twin.png"])
def test_an_input_is_never_overwritten(skerry, mask, output):
    Image.fromarray(mask).save("in.png")
    os.symlink("in.png", "link.png")
    os.link("in.png", "twin.png")
    before = Path("in.png").read_bytes()
    for option in ("-o", "--preview"):
        assert "overwrite the input" in skerry.error("in.png", option, output, status=2)
    assert Path("in.png").read_bytes() == before


def test_outputs_never_share_a_name(skerry, mask):
    for name in ("a.png", "b.png", "b.tif"):
        Image.fromarray(mask).save(name)
    assert "./b.png and ./b.tif would both" in skerry.error(".", "-o", "out", status=2)
    assert "both outputs" in skerry.error("a.png", "-o", "x.png", "--preview", "./x.png", status=2)
    assert len(os.listdir()) == 3


def test_an_output_keeps_its_link_and_permissions(skerry, mask):
    np.save("in.npy", mask)
    Path("private.npy").touch(0o600)
    os.symlink("private.npy", "link.npy")
    skerry("label", "in.npy", "-o", "link.npy")
    assert np.array_equal(np.load("private.npy"), reference.label(mask))
    assert os.stat("private.npy").st_mode & 0o777 == 0o600
    os.mkfifo("pipe.npy")
    assert "not a regular file" in skerry.error("in.npy", "-o", "pipe.npy")
    assert "not a regular file" in skerry.error("pipe.npy")
