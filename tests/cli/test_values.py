"""True values: slopes and offsets, palettes and lookup tables, transparency and no-data."""

import struct
from pathlib import Path

import matplotlib.pyplot as plt
import nibabel
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image, PngImagePlugin

from cli import reference

RAMP = np.arange(256)
TABLES = {
    "inverted": np.stack([255 - RAMP] * 3, 1),
    "fire": np.stack([np.minimum(2 * RAMP, 255), RAMP // 4, 0 * RAMP], 1),
}


@pytest.fixture
def discs():
    """Three of them, numbered from 1."""
    rows, columns = np.mgrid[:40, :60]
    centres = [(10, 10), (14, 45), (30, 25)]
    return sum(n * (np.hypot(rows - y, columns - x) < 7) for n, (y, x) in enumerate(centres, 1))


# ---- Slopes and offsets ----


@pytest.mark.parametrize("stored", ["uint8", "int16", "int32"])
@pytest.mark.parametrize("classes", [[0, 1, 1, 1], [0, 1, -1, 2], [0, 7, 3, 100]])
def test_a_scaled_mask_has_its_classes(skerry, discs, stored, classes):
    values = np.take(classes, discs).astype(np.float32)
    nibabel.Nifti1Image(values.T, np.eye(4), dtype=stored).to_filename("in.nii")
    assert nibabel.load("in.nii").dataobj.slope != 1
    assert reference.column(skerry, "value", "in.nii") == classes[1:]
    skerry("clean", "in.nii", "-o", "out.nii", "--min-size", 2)
    assert np.array_equal(nibabel.load("out.nii").get_fdata().T, values)


def test_fractions_and_intensities_are_never_rounded(skerry, discs):
    image = nibabel.Nifti1Image(np.take([0, 1, 0.5, 1], discs).T, np.eye(4), dtype="int16")
    image.to_filename("fractions.nii")
    assert "not whole numbers" in skerry.error("fractions.nii")
    image = nibabel.Nifti1Image((discs.T > 0).astype("u1") * 3, np.eye(4))
    image.header.set_slope_inter(0.375, 0)
    image.to_filename("in.nii")
    assert reference.column(skerry, "value", "in.nii") == [1] * 3
    assert (
        reference.column(skerry, "intensity_mean", "in.nii", "--intensity", "self") == [1.125] * 3
    )


def save_scaled(kind, stored, slope, offset):
    if kind == "imagej":
        metadata = {"cf": 0, "c0": offset, "c1": slope, "vunit": "HU"}
        tifffile.imwrite("scaled", stored, imagej=True, metadata=metadata)
    elif kind == "gdal":
        reference.save_geotiff("scaled", stored, scales=[slope], offsets=[offset])
    else:
        Image.fromarray(stored).save("scaled", "PNG")
        plain, header_end = Path("scaled").read_bytes(), 33
        calibration = b"depth\0" + struct.pack(">iiBB", 0, 65535, 0, 2)
        calibration += f"m\0{offset}\0{slope * 65535}".encode()
        with open("scaled", "wb") as file:
            file.write(plain[:header_end])
            PngImagePlugin.putchunk(file, b"pCAL", calibration)
            file.write(plain[header_end:])


@pytest.mark.parametrize("kind", ["imagej", "gdal", "png"])
def test_every_format_with_a_scale_gives_true_values(skerry, discs, kind):
    save_scaled(kind, (discs * 4 + 200).astype("u2"), 0.25, -50)
    assert reference.column(skerry, "value", "scaled") == [1, 2, 3]
    assert reference.column(skerry, "intensity_max", "scaled", "--intensity", "self") == [1, 2, 3]
    assert skerry.counts("scaled", "--threshold", 1.5) == [2]
    skerry("clean", "scaled", "-o", "out.tif", "--min-size", 2)
    assert np.array_equal(tifffile.imread("out.tif"), discs)
    assert reference.column(skerry, "value", "out.tif") == [1, 2, 3]


@pytest.mark.parametrize(
    ("function", "coefficients", "expected"),
    [
        (1, [1, 2, 3], 1 + 2 * 40 + 3 * 40**2),
        (4, [2, 0.1], 2 * np.exp(4)),
        (5, [2, 0.5], 2 * 40**0.5),
        (6, [2, 3], 2 * np.log(120)),
        (7, [1, 2, 20, 11], 9),
        (8, [30, 2, 3, 5], 2000 * np.exp(-2)),
        (9, [1, 2, 30], 1 + 2 * np.log(10)),
        (10, [4, 2, 3, 49], 6),
        (11, [2, 0.1, 3], 2 * np.exp(-4) + 3),
        (12, [1, 5, 38, 2], 1 + 4 * np.exp(-0.5)),
        (13, [2, 0.1, 3], 2 * (1 - np.exp(-4)) + 3),
        (21, [], np.log10(255 / 40)),
    ],
)
def test_imagej_calibration_functions(skerry, function, coefficients, expected):
    metadata = {"cf": function, "vunit": "x"} | {f"c{i}": c for i, c in enumerate(coefficients)}
    tifffile.imwrite("in.tif", np.full((2, 2), 40, "u1"), imagej=True, metadata=metadata)
    np.save("mask.npy", np.ones((2, 2), bool))
    (mean,) = reference.column(skerry, "intensity_mean", "mask.npy", "--intensity", "in.tif")
    assert mean == pytest.approx(expected)


def test_each_band_has_its_own_scale(skerry, discs):
    reference.save_geotiff("in.tif", np.stack([discs] * 2).astype("i2"), scales=[2, 3])
    assert reference.column(skerry, "value", "in.tif", "--channel", 1) == [3, 6, 9]


# ---- Palettes and lookup tables ----


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("writer", ["imagej", "tifffile", "pillow.png", "pillow.tif"])
def test_a_lookup_table_does_not_change_intensities(skerry, discs, table, writer):
    values = np.full(discs.shape, 40, "u1")
    if "pillow" in writer:
        reference.with_palette(values, TABLES[table]).save(writer)
    else:
        colours = TABLES[table].T.astype("u2") * 257
        tifffile.imwrite(writer, values, imagej=writer == "imagej", colormap=colours)
    np.save("mask.npy", discs)
    assert reference.column(skerry, "intensity_mean", "mask.npy", "--intensity", writer) == [40] * 3


@pytest.mark.parametrize("table", TABLES)
def test_a_lookup_table_does_not_change_a_mask(skerry, discs, table):
    colours = TABLES[table].T.astype("u2") * 257
    tifffile.imwrite("in.tif", (discs * 40).astype("u1"), imagej=True, colormap=colours)
    assert skerry.counts("in.tif", "--threshold", 79) == [2]
    for name in ("out.tif", "out.png"):
        skerry("clean", "in.tif", "-o", name, "--min-size", 2)
        assert reference.column(skerry, "value", name) == [40, 80, 120]
    assert np.array_equal(tifffile.TiffFile("out.tif").pages[0].colormap, colours)


def test_a_picture_keeps_its_levels_through_a_palette(skerry, discs):
    picture = reference.with_palette(discs, [[0] * 3, [90] * 3, [30] * 3, [60] * 3])
    picture.save("in.tif", save_all=True, append_images=[picture])
    assert reference.column(skerry, "intensity_mean", "in.tif", "--intensity", "self") == [
        90,
        30,
        60,
    ]
    skerry("clean", "in.tif", "-o", "out.tif", "--min-size", 2)
    assert reference.column(skerry, "value", "out.tif") == [90, 30, 60]


@pytest.mark.parametrize("extension", ["png", "tif"])
def test_tiles_with_one_palette_are_read_alike(skerry, discs, extension):
    palette = [[255, 255, 255], [255, 0, 0], [0, 0, 0]]
    for n, tile in enumerate([0 * discs, discs > 0, 2 * (discs > 0)]):
        reference.with_palette(tile, palette).save(f"{n}.{extension}")
    assert skerry.counts(".") == [0, 3, 3]


# ---- Transparency ----


def save_on_transparency(discs, name):
    """One red or grey disc and two black ones."""
    colours = np.array([[0, 0, 0, 0], [255, 0, 0, 255], [0, 0, 0, 255], [0, 0, 0, 255]], "u1")
    if name.startswith("palette"):
        entries = [[0, 0, 0], [99, 0 if "red" in name else 99, 99], [255, 255, 255]]
        reference.with_palette(np.take([2, 1, 0, 0], discs), entries).save(name, transparency=2)
    elif name.startswith("key"):
        Image.fromarray(np.take([9, 99, 0, 0], discs).astype("u1")).save(name, transparency=9)
    else:
        Image.fromarray(colours[discs]).convert(name.split(".")[0]).save(name)


@pytest.mark.parametrize(
    "name",
    ["RGBA.png", "RGBA.tif", "LA.png", "LA.tif", "palette.png", "palette_red.png", "key.png"],
)
def test_black_on_transparency_is_an_object(skerry, discs, name):
    save_on_transparency(discs, name)
    assert np.array_equal(skerry.labels(name), discs)
    assert np.array_equal(skerry.labels(name, "--binary"), discs)
    assert reference.column(skerry, "value", name)[1:] == [0, 0]
    assert skerry.counts(name, "--background", 0) == [1]

    cleaned = "out" + Path(name).suffix
    skerry("clean", name, "-o", cleaned, "--min-size", 2)
    before, after = (np.asarray(Image.open(path).convert("RGBA")) for path in (name, cleaned))
    assert np.array_equal(after[..., 3] > 0, discs > 0)
    assert np.array_equal(after[discs > 0], before[discs > 0])


def test_a_black_backdrop_beside_transparency_is_background(skerry, discs):
    grey = np.pad((discs > 0) * 255, 40)
    alpha = np.pad(np.full(discs.shape, 255), 40)
    Image.fromarray(np.dstack([grey, alpha]).astype("u1")).save("in.png")
    done = skerry("label", "in.png")
    assert "3 components" in done.stdout
    assert "--background none" in done.stderr


# ---- Backgrounds that are not 0 ----


@pytest.mark.parametrize("colours", ["viridis", "gray_r", "Reds"])
def test_the_note_on_a_saved_plot_gives_the_option(skerry, discs, colours):
    plt.imsave("in.png", discs > 0, cmap=colours)
    note = skerry("label", "in.png").stderr
    assert "--background" in note
    backdrop = "#{:02x}{:02x}{:02x}".format(*np.asarray(Image.open("in.png"))[0, 0])
    assert backdrop in note or colours == "gray_r"
    done = skerry("label", "in.png", "--background", backdrop)
    assert (done.stdout, done.stderr) == ("in.png: 3 components\n", "")


@pytest.mark.parametrize("shares", [[0.45, 0.55], [0.45, 0.4, 0.15], [0.1, 0.8, 0.1]])
def test_a_phase_of_value_0_gets_a_note(skerry, shares):
    phases = np.random.default_rng(1).choice(len(shares), (20, 20, 20), p=shares)
    tifffile.imwrite("in.tif", phases.astype("u1").repeat(2, 2))
    assert "--background none" in skerry("label", "in.tif").stderr
    assert skerry("label", "in.tif", "--background", "none").stderr == ""


def test_a_background_colour_fits_every_kind_of_file(skerry, discs):
    paper = Image.fromarray(discs == 0)
    for mode in ("1", "L", "RGB", "RGBA"):
        paper.convert(mode).save(f"{mode}.png")
    Image.fromarray((discs == 0).astype("u2") * 65535).save("wide.png")
    tifffile.imwrite("white.tif", discs.astype("u1"), photometric="miniswhite")
    colours = np.array([[255, 255, 255], [255, 0, 0], [0, 0, 0], [0, 9, 9]])
    reference.with_palette(3 - discs, colours[::-1]).save("palette.png")
    tifffile.imwrite("wide.tif", colours[discs].astype("u2") * 257)
    assert skerry.counts(".", "--background", "white") == [3] * 8
    assert skerry.counts("RGB.png", "wide.tif", "--background", "red") == [4, 3]
    assert skerry.counts("RGB.png", "--background", "0xffffff") == [3]
    assert "lacks the colour" in skerry.error("palette.png", "--background", "blue")
    assert "give --background a number" in skerry.error("L.png", "--background", "blue")


# ---- No-data ----


NO_DATA = [("u1", 255), ("i2", -9999), ("f4", np.finfo("f4").min), ("f4", np.nan), ("f8", -0.5)]


@pytest.mark.parametrize(("type_", "no_data"), NO_DATA)
def test_no_data_is_background_and_stays(skerry, surveyed, type_, no_data):
    values = np.where(surveyed == 9, no_data, surveyed).astype(type_)
    reference.save_geotiff("in.tif", values, nodata=no_data)
    for options in ([], ["--binary"], ["--threshold", 0.5], ["--threshold", "otsu"]):
        assert np.array_equal(skerry.labels("in.tif", *options), reference.label(surveyed == 1))
    assert np.array_equal(skerry.labels("in.tif", "--invert"), reference.label(surveyed == 0))
    assert np.array_equal(skerry.labels("in.tif", "--background", "none") == 0, surveyed == 9)

    expected = np.zeros_like(surveyed)
    expected[2:12, 2:12] = 1
    for options in ([], ["--binary"], ["--threshold", 0.5]):
        skerry("clean", "in.tif", "-o", "out.tif", "--min-size", 2, "--fill-holes", *options)
        with rasterio.open("out.tif") as file:
            cleaned = file.read(1, masked=True)
            assert np.array_equal(file.nodata, 255 if options else no_data, equal_nan=True)
        assert np.array_equal(cleaned.mask, surveyed == 9)
        assert (cleaned == expected).all()
    assert "no-data" in skerry("clean", "in.tif", "-o", "out.npy", "--min-size", 2).stderr


def test_no_data_in_a_mask_page_or_in_omitted_tiles(skerry, surveyed):
    reference.save_geotiff("masked.tif", surveyed.astype("u1"), mask=surveyed != 9)
    assert skerry.counts("masked.tif") == [2]
    assert not skerry.array("clean", "masked.tif", "--fill-holes", "-q")[surveyed == 9].any()
    skerry("clean", "masked.tif", "-o", "out.tif", "--fill-holes")
    with rasterio.open("out.tif") as file:
        assert np.array_equal(file.dataset_mask() == 0, surveyed == 9)

    values = np.pad(np.zeros((16, 16), "u1"), (0, 32), constant_values=255)
    tiles = {"tiled": True, "blockxsize": 16, "blockysize": 16, "sparse_ok": True}
    reference.save_geotiff("sparse.tif", values, nodata=255, **tiles)
    assert reference.column(skerry, "num_pixels", "sparse.tif", "--invert") == [256]


def test_no_data_of_0_is_plain_background(skerry, surveyed):
    reference.save_geotiff("in.tif", (surveyed == 1).astype("u1"), nodata=0)
    skerry("clean", "in.tif", "-o", "out.tif", "--fill-holes")
    with rasterio.open("out.tif") as file:
        assert file.nodata == 0
        assert file.read(1)[2:12, 2:12].all()


def test_no_data_is_no_intensity(skerry, discs):
    reference.save_geotiff("mask.tif", discs.astype("u1"))
    heights = np.full(discs.shape, 7, "i2")
    heights[10, 10] = -9999
    reference.save_geotiff("heights.tif", heights, nodata=-9999)
    means = reference.column(skerry, "intensity_mean", "mask.tif", "--intensity", "heights.tif")
    assert np.array_equal(means, [np.nan, 7, 7], equal_nan=True)


def test_a_channel_or_axis_that_the_file_lacks_is_refused(skerry, discs):
    Image.fromarray(discs.astype("u1")).save("grey.png")
    Image.fromarray(discs.astype("u1")).convert("RGB").save("rgb.png")
    assert "names nothing" in skerry.error("grey.png", "--channel", "red")
    assert "names nothing" in skerry.error("rgb.png", "--channel", "index")
    assert "only 2 axes" in skerry.error("grey.png", "--ndim", 3)
