"""How PNG, JPEG, PNM, NPY and headerless files become arrays."""

import gzip
from pathlib import Path

import imagecodecs
import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage.filters import threshold_otsu

from cli import reference

INTEGERS = [f"{kind}int{bits}" for kind in ("u", "") for bits in (8, 16, 32, 64)]
NUMBERS = [*INTEGERS, "float16", "float32", "float64"]


def save_pictures(mask, folder):
    grey = mask.astype(np.uint8) * 255
    for mode in ("1", "L", "LA", "P", "RGB", "RGBA"):
        Image.fromarray(grey).convert(mode).save(folder / f"{mode}.png")
        Image.fromarray(grey).convert(mode).save(folder / f"{mode}_pillow.tif")
    for bits in (1, 2, 4, 8):
        white_first = reference.with_palette(~mask, [[255] * 3, [0] * 3])
        white_first.save(folder / f"palette{bits}.png", bits=bits)
    for samples in (1, 2, 3, 4):  # in the low byte, which a reader of 8 bits would lose
        wide = np.dstack([mask.astype(np.uint16)] * samples).squeeze()
        (folder / f"wide{samples}.png").write_bytes(imagecodecs.png_encode(wide))
    for compression in ("group3", "group4", "tiff_ccitt", "packbits"):
        Image.fromarray(mask).save(folder / f"{compression}.tif", compression=compression)
    Image.fromarray(grey).convert("CMYK").save(folder / "cmyk.tif")


def save_tiffs(mask, folder):
    for name in NUMBERS:
        tifffile.imwrite(folder / f"{name}.tif", mask.astype(name), rowsperstrip=5)
        options = {"byteorder": ">", "tile": (16, 32), "bigtiff": True, "compression": "zlib"}
        tifffile.imwrite(folder / f"{name}_tiled.tif", mask.astype(name), **options)
    for compression in ("lzw", "zstd", "lzma", "lerc"):
        tifffile.imwrite(folder / f"{compression}.tif", mask.astype("u2"), compression=compression)
    for bits in (2, 4, 12):
        stored = mask.astype("u2" if bits > 8 else "u1") * (2**bits - 1)
        tifffile.imwrite(folder / f"bits{bits}.tif", stored, bitspersample=bits)
    scan = {"photometric": "miniswhite", "tile": (16, 16), "metadata": None}
    tifffile.imwrite(folder / "white.tif", ~mask, **scan)
    planes = np.stack([mask.astype("u2")] * 3)
    colours = {"photometric": "rgb", "planarconfig": "separate", "metadata": None}
    tifffile.imwrite(folder / "planes.tif", planes, **colours)


def save_arrays(mask, folder):
    height, width = mask.shape
    for name in ["bool", *NUMBERS]:
        np.save(folder / f"{name}.npy", mask.astype(name))
        swapped = np.dtype(name).newbyteorder(">")
        np.save(folder / f"{name}_fortran.npy", np.asfortranarray(mask.astype(swapped)))
        mask.astype(name).tofile(folder / f"x_{width}x{height}_{name}.raw")
    for name in [*INTEGERS, "float32", "float64"]:
        image = nibabel.Nifti1Image(mask.T.astype(name), np.eye(4), dtype=name)
        image.to_filename(folder / f"{name}.nii")
        header = nibabel.Nifti2Header(endianness=">")
        image = nibabel.Nifti2Image(mask.T.astype(name), np.eye(4), header, dtype=name)
        image.to_filename(folder / f"{name}_2.nii.gz")

    def text(values):
        return " ".join(map(str, values.astype(int).flat)).encode()

    rgb = np.dstack([mask] * 3)
    bodies = [
        text(~mask).replace(b" ", b""),
        b"9\n" + text(mask * 9),
        b"1 " + text(rgb),
        np.packbits(~mask, axis=1).tobytes(),
        b"1000\n" + (mask * 1000).astype(">u2").tobytes(),
        b"255\r\n" + (rgb * 10).astype("u1").tobytes(),
    ]
    for kind, body in enumerate(bodies, 1):
        header = f"P{kind}\n# a comment\n{width} {height}\n".encode()
        (folder / f"p{kind}.pnm").write_bytes(header + body)


@pytest.mark.parametrize("save", [save_pictures, save_tiffs, save_arrays])
def test_one_mask_gives_the_same_labels_however_it_is_saved(skerry, mask, save, tmp_path):
    save(mask, tmp_path)
    for path in sorted(tmp_path.iterdir()):
        assert np.array_equal(skerry.labels(path), reference.label(mask)), path.name


def test_content_decides_the_format(skerry, mask):
    Image.fromarray(mask).save("really_png.TIF", "PNG")
    Image.fromarray(mask).save("no_extension", "TIFF")
    volume = nibabel.Nifti1Image(mask.T.astype("u1"), np.eye(4)).to_bytes()
    Path("zipped.NII").write_bytes(gzip.compress(volume[:400]) + gzip.compress(volume[400:]))
    assert skerry.counts(".") == [reference.label(mask).max()] * 3


@pytest.mark.parametrize("type_", ["uint8", "uint16"])
@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_png_filters(skerry, type_, samples):
    """Flat areas, edges and noise, under each of the five ways to predict a byte."""
    random = np.random.default_rng(samples)
    coarse = random.integers(1, np.iinfo(type_).max, (9, 7, samples), type_)
    values = coarse.repeat(5, 0).repeat(43, 1)
    values[10:20, 40:120] = random.integers(1, 200, (10, 80, samples))
    for way in imagecodecs.PNG.FILTER:
        Path("in.png").write_bytes(imagecodecs.png_encode(values, filter=way))
        channel = 1 if samples > 2 else 0
        labels = skerry.labels("in.png", "--channel", channel, "--by-value")
        assert np.array_equal(labels, reference.label(values[..., channel])), way


def test_colours(skerry):
    rgb = np.random.default_rng(2).integers(0, 2, (20, 30, 3), np.uint8) * 200
    image = Image.fromarray(rgb)
    image.save("in.png")
    assert np.array_equal(skerry.labels("in.png"), reference.label(reference.colour_values(rgb)))
    bright = np.asarray(image.convert("L")) > 100
    assert np.array_equal(skerry.labels("in.png", "--threshold", 100), reference.label(bright))
    for name in ("blue", 2):
        labels = skerry.labels("in.png", "--threshold", 100, "--channel", name)
        assert np.array_equal(labels, reference.label(rgb[..., 2]))
    assert "last channel is 2" in skerry.error("in.png", "--channel", 3)


def test_colour_palette_gives_indices(skerry):
    indices = np.random.default_rng(3).integers(0, 3, (20, 30))
    reference.with_palette(indices, [[9, 0, 0], [0, 200, 0], [0, 200, 0]]).save("in.png")
    assert np.array_equal(skerry.labels("in.png"), reference.label(indices))
    assert "first entry" in skerry("label", "in.png").stderr
    assert np.array_equal(skerry.labels("in.png", "--threshold", 50), reference.label(indices > 0))
    by_index = skerry.labels("in.png", "--threshold", 1, "--channel", "index")
    assert np.array_equal(by_index, reference.label(indices > 1))


@pytest.mark.parametrize(
    ("level", "options"),
    [
        (200, []),
        (200, ["--threshold", 10]),
        (200, ["--background", 7]),
        (0, ["--invert"]),
        (0, ["--background", "none"]),
        (0, ["--channel", "alpha", "--binary"]),
    ],
)
def test_transparent_pixels_are_background(skerry, mask, level, options):
    rgba = np.full((*mask.shape, 4), level, np.uint8)
    rgba[~mask] = np.random.default_rng(4).integers(0, 256, ((~mask).sum(), 4))
    rgba[..., 3] = mask * (1 + np.arange(mask.shape[1]))
    Image.fromarray(rgba).save("in.png")
    assert np.array_equal(skerry.labels("in.png", *options), reference.label(mask))


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg(skerry, mask, mode):
    Image.fromarray(mask).convert(mode).save("in.jpg", quality=60, progressive=mode == "RGB")
    assert "JPEG needs --threshold" in skerry.error("in.jpg")
    expected = reference.label(np.asarray(Image.open("in.jpg").convert("L")) > 127)
    assert np.array_equal(skerry.labels("in.jpg", "--threshold", 127), expected)


def test_fractions_need_a_choice(skerry):
    np.save("in.npy", np.array([[0.25, 0.5, np.nan, 0.75, -0.0, 1]]))
    assert "--threshold" in skerry.error("in.npy")
    assert skerry.labels("in.npy", "--binary").tolist() == [[1, 1, 0, 2, 0, 3]]
    assert skerry.labels("in.npy", "--by-value").tolist() == [[1, 2, 0, 3, 0, 4]]
    assert skerry.labels("in.npy", "--threshold", 0.5).tolist() == [[0, 0, 0, 1, 0, 2]]


def test_wide_background_is_exact(skerry):
    np.save("in.npy", np.array([[2**64 - 1, 2**64 - 2]], np.uint64))
    assert skerry.labels("in.npy", "--background", 2**64 - 2).tolist() == [[1, 0]]


def test_threshold_past_the_depth(skerry, mask):
    Image.fromarray(mask).save("one_bit.png")
    Image.fromarray(mask).convert("L").save("grey.png")
    assert "values end at 1" in skerry.error("one_bit.png", "--threshold", 127)
    assert "values end at 255" in skerry.error("grey.png", "--threshold", 255)


@pytest.mark.parametrize("type_", ["uint8", "uint16", "int16", "int32", "float64"])
def test_otsu(skerry, mask, type_):
    random = np.random.default_rng(5)
    offset = 0 if type_[0] == "u" else -100
    stack = [random.normal(60 + gap * mask, 9) + offset for gap in (50, 120)]
    stack = np.array(stack).astype(type_)
    np.save("in.npy", stack)
    lines = skerry.json("in.npy", "--threshold", "otsu", "--slices")
    for line, image in zip(lines, stack, strict=True):
        assert line["threshold"] == pytest.approx(threshold_otsu(image))
        assert line["count"] == reference.label(image > threshold_otsu(image)).max()


def test_otsu_of_a_blank_image(skerry):
    np.save("a.npy", np.full((4, 4), 7, np.uint8))
    np.save("b.npy", np.full((4, 4), np.nan))
    assert skerry.counts(".", "--threshold", "otsu") == [0, 0]


def test_npy_axes(skerry):
    values = np.random.default_rng(6).integers(0, 3, (2, 3, 35, 34), np.int16)
    np.save("in.npy", np.asfortranarray(values))
    assert "--slices" in skerry.error("in.npy")
    volumes = [reference.label(volume) for volume in values]
    assert np.array_equal(skerry.labels("in.npy", "--ndim", 3), volumes)
    slices = [[reference.label(image) for image in volume] for volume in values]
    assert np.array_equal(skerry.labels("in.npy", "--slices"), slices)
    assert [line["image"] for line in skerry.json("in.npy", "--slices")] == list(range(6))
    np.save("in.npy", np.zeros((0, 5), bool))
    assert skerry.labels("in.npy").shape == (0, 5)
    np.save("in.npy", np.array([1, 1, 0, 2]))
    assert skerry.labels("in.npy").tolist() == [1, 1, 0, 2]


@pytest.mark.parametrize("order", "CF")
def test_npy_with_a_colour_axis(skerry, order):
    rgb = np.random.default_rng(6).integers(0, 3, (9, 8, 3), np.uint8)
    np.save("in.npy", np.asarray(rgb, order=order))
    assert "--channel" in skerry("label", "in.npy").stderr
    assert np.array_equal(skerry.labels("in.npy"), reference.label(rgb))
    expected = reference.label(rgb[..., 1])
    assert np.array_equal(skerry.labels("in.npy", "--channel", "green"), expected)


def test_headerless(skerry):
    values = np.frombuffer(b"P5 1 1 9 \0\0\0", np.uint8).reshape(3, 4)  # a signature by chance
    for name in ("in.raw", "in.bin", "in_4x3_8u.raw"):
        values.tofile(name)
    assert np.array_equal(skerry.labels("in_4x3_8u.raw"), reference.label(values))
    shaped = skerry.labels("in.bin", "--shape", "2x1x3", "--dtype", "uint16")
    assert np.array_equal(shaped, reference.label(values.view("u2").reshape(2, 1, 3)))
    Path("in.raw").write_bytes(bytes(13))
    assert "--shape" in skerry.error("in.raw")
    assert "first 12 of its 13" in skerry("label", "in.raw", "--shape=3x4", "--dtype=8u").stderr
    assert "truncated" in skerry.error("in.raw", "--shape=4x4", "--dtype=8u")


def test_plain_pnm_from_a_text_editor(skerry):
    text = "\ufeffP2\r\n# note\r\n3 2 # size\r\n9\r\n1\t0 2\r\n\r\n1 0 2"
    Path("in.pgm").write_bytes(text.encode())
    assert skerry.labels("in.pgm").tolist() == [[1, 0, 2], [1, 0, 2]]
    Path("in.pgm").write_text("P2 2 1 9\n1\n1.5\n")
    assert "line 3" in skerry.error("in.pgm")
    Path("in.pgm").write_text("P2 2 1 9\n1 1\n1 1\n")
    assert "more values" in skerry.error("in.pgm")


def test_pnm_with_several_images(skerry):
    Path("in.pgm").write_bytes(b"P5 3 1 255\n\1\0\1P5 1 1 255\n\1")
    assert skerry.counts("in.pgm") == [2, 1]


def test_nifti_scaling_and_time(skerry):
    values = np.random.default_rng(7).integers(0, 3, (6, 5, 4, 2), np.uint8)
    image = nibabel.Nifti1Image(values, np.eye(4))
    image.header.set_slope_inter(2, -2)
    image.to_filename("in.nii.gz")
    expected = [reference.label(volume - 1.0) for volume in values.T]
    assert np.array_equal(skerry.labels("in.nii.gz"), expected)


def test_notes_name_the_cause_and_the_option(skerry, mask):
    Image.fromarray(~mask).save("paper.png")
    Image.fromarray(mask).save("scan.pbm")
    Image.fromarray(np.dstack([mask * 0, mask * 255]).astype(np.uint8)).save("ink.png")
    for name, cause, option in [
        ("paper.png", "mostly white", ["--invert"]),
        ("scan.pbm", "min-is-white", ["--invert"]),
        ("ink.png", "transparent", ["--background", 0]),
    ]:
        (note,) = skerry("label", name, name).stderr.splitlines()
        assert cause in note
        assert option[0] in note
        assert skerry("label", name, *option).stderr == ""
