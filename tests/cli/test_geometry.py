"""Pixel sizes, units and positions: measuring in them, carrying them, and matching two files."""

import itertools

import nibabel
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image, ImageOps

from cli import reference

ORIENTATION = 0x112


@pytest.fixture
def box():
    """Of 2 x 3 x 4 voxels."""
    return np.pad(np.ones((2, 3, 4), "u1"), [(1, 2), (1, 3), (1, 4)])


def save_nifti(name, values, affine, units=("mm", "sec")):
    image = nibabel.Nifti1Image(values.T, affine)
    image.header.set_xyzt_units(*units)
    image.to_filename(name)


def save_imagej(name, values, resolution=(5, 4), **metadata):
    metadata.setdefault("axes", "TZYX"[-values.ndim :])
    tifffile.imwrite(name, values, imagej=True, resolution=resolution, metadata=metadata)


def save_ome(name, values, **sizes):
    metadata = {f"PhysicalSize{key}": size for key, size in sizes.items()}
    tifffile.imwrite(name, values, ome=True, metadata={"axes": "ZYX"[-values.ndim :]} | metadata)


def size_and_unit(skerry, *arguments):
    (row,) = reference.rows(skerry, *arguments)
    return pytest.approx(float(row["area"]) / int(row["num_pixels"])), row.get("unit", "")


VOLUMES = {  # of 0.2 x 0.25 x 1.5 um
    "nifti": lambda v: save_nifti("in.nii", v, np.diag([0.2, 0.25, 1.5, 1]), ["micron"]),
    "ome": lambda v: save_ome("in.tif", v, X=0.2, Y=0.25, Z=1.5),
    "ome units": lambda v: save_ome("in.tif", v, X=0.2, Y=250, YUnit="nm", Z=15e3, ZUnit="Å"),
    "imagej": lambda v: save_imagej("in.tif", v, unit="\\u00B5m", spacing=1.5),
    "imagej units": lambda v: save_imagej(
        "in.tif", v, (5, 4000), unit="micron", yunit="mm", spacing=1500, zunit="nm"
    ),
}


@pytest.mark.parametrize("kind", VOLUMES)
@pytest.mark.parametrize("options", [[], ["--slices"]])
def test_voxel_sizes_go_from_any_format_to_any(skerry, box, kind, options, tmp_path):
    VOLUMES[kind](box)
    (source,) = tmp_path.iterdir()
    assert size_and_unit(skerry, source) == (0.075, "um")
    for name in ("out.nii.gz", "out.tif"):
        assert skerry("label", source, "-o", name, *options).stderr == ""
    header = nibabel.load("out.nii.gz").header
    assert header.get_zooms() == pytest.approx((0.2, 0.25, 1.5))
    assert header.get_xyzt_units()[0] == "micron"
    with tifffile.TiffFile("out.tif") as file:
        assert (file.series[0].axes, file.pages[0].resolution) == ("ZYX", (5, 4))
        assert (file.imagej_metadata["unit"], file.imagej_metadata["spacing"]) == ("micron", 1.5)
    assert "cannot hold its pixel size" in skerry("label", source, "-o", "out.npy").stderr


@pytest.mark.parametrize("unit", ["nm", "um", "mm", "cm", "m"])
def test_png_holds_a_pixel_size(skerry, box, unit):
    save_imagej("in.tif", box[1], unit=unit)
    assert skerry("label", "in.tif", "-o", "out.png").stderr == ""
    assert size_and_unit(skerry, "out.png") == (0.05, unit)
    if unit == "um":
        assert Image.open("out.png").info["dpi"] == pytest.approx((127000, 101600))


def test_frame_intervals_keep_their_unit(skerry, box):
    save_imagej("in.tif", np.stack([box] * 2), unit="nm", spacing=30, finterval=2, tunit="min")
    skerry("label", "in.tif", "-o", "out.tif")
    metadata = tifffile.TiffFile("out.tif").imagej_metadata
    assert (metadata["finterval"], metadata["tunit"], metadata["unit"]) == (2, "min", "nm")
    skerry("label", "in.tif", "-o", "out.nii")
    header = nibabel.load("out.nii").header
    assert header.get_zooms() == pytest.approx((0.0002, 0.00025, 0.03, 120))
    assert header.get_xyzt_units() == ("micron", "sec")
    skerry("label", "out.nii", "-o", "back.tif")
    assert tifffile.TiffFile("back.tif").imagej_metadata["finterval"] == 120


def test_each_image_of_a_file_keeps_its_own_size(skerry, box):
    with tifffile.TiffWriter("in.tif", ome=True) as file:
        for size in (1, 2):
            sizes = {f"PhysicalSize{axis}": size for axis in "XYZ"}
            file.write(box, metadata={"axes": "ZYX"} | sizes)
    skerry("label", "in.tif", "-o", "out.tif")
    assert [series.axes for series in tifffile.TiffFile("out.tif").series] == ["ZYX"] * 2
    assert (
        reference.column(skerry, "area", "in.tif")
        == reference.column(skerry, "area", "out.tif")
        == [24, 192]
    )


def test_lengths_are_in_the_files_unit(skerry, box):
    save_nifti("in.nii", box, np.diag([1, 1, 3, 1]))
    (own,) = reference.rows(skerry, "in.nii", "--moments")
    (given,) = reference.rows(skerry, "in.nii", "--moments", "--spacing", "3,1,1")
    assert (own["unit"], own["area"], own["volume_mm3"]) == ("mm", "72", "72")
    assert own["axis_major_length"] == given["axis_major_length"]
    assert reference.column(skerry, "area", "in.nii", "--spacing", 1) == [24]
    assert "--spacing 1" in skerry("label", "in.nii", "--stats", "-").stderr


def test_what_is_no_calibration(skerry, box):
    for name in ("scan.png", "scan.tif"):
        Image.fromarray(box[1]).save(name, dpi=(300, 300))
    save_imagej("resaved.tif", box[1], (300, 300), unit="inch")
    save_imagej("pixels.tif", box[1], unit="pixel")
    save_imagej("angles.tif", box[1], unit="degrees")
    reference.save_geotiff(
        "globe.tif", box[1], crs="EPSG:4326", transform=rasterio.Affine.scale(0.1, -0.1)
    )
    skerry("label", "scan.png", "-o", "labels.nii")
    assert {(row["area"], row.get("unit", "")) for row in reference.rows(skerry, ".")} == {
        ("12", "")
    }


def test_a_volume_without_a_slice_spacing_is_measured_in_pixels(skerry, box):
    save_ome("in.tif", box, X=0.2, Y=0.25)
    assert "--spacing Z,0.25,0.2" in skerry("label", "in.tif", "--stats", "-", "-o", "o.tif").stderr
    assert (
        reference.column(skerry, "area", "in.tif")
        == reference.column(skerry, "area", "o.tif")
        == [24]
    )
    assert reference.column(skerry, "area", "in.tif", "--slices") == pytest.approx([0.6, 0.6])


def test_a_shear_gets_a_note(skerry, box):
    image = nibabel.Nifti1Image(box.T, np.diag([1, 1, 3, 1]))
    sheared = np.diag([1.0, 1, 3, 1])
    sheared[1, 2] = 3 * np.tan(np.radians(20))
    image.header.set_sform(sheared)
    nibabel.Nifti1Image(box.T, None, image.header).to_filename("sheared.nii")
    assert "shear" in skerry("label", "sheared.nii", "--stats", "-").stderr
    assert size_and_unit(skerry, "sheared.nii") == (3, "mm")
    turn = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.3, 0.2, 0.1))
    save_nifti("turned.nii", box, turn @ np.diag([1, 1, 3, 1]))
    assert skerry("label", "turned.nii").stderr == ""
    assert "cannot hold its position" in skerry("label", "turned.nii", "-o", "out.tif").stderr


@pytest.mark.parametrize(
    ("system", "version", "unit"),
    [
        ("32633", "1.0", "m"),
        ("32633", "1.1", "m"),
        ("2263", "1.0", "ftUS"),
        ("2263", "1.1", "map unit"),
    ],
)
@pytest.mark.parametrize("turn", [0, 30])
def test_a_map_keeps_its_place(skerry, box, system, version, unit, turn):
    affine = rasterio.Affine
    place = affine.translation(5e5, 4e6) @ affine.rotation(turn) @ affine.scale(10, -20)
    options = {"crs": f"EPSG:{system}", "transform": place, "geotiff_version": version}
    reference.save_geotiff("in.tif", box[1], nodata=255, **options)
    assert size_and_unit(skerry, "in.tif") == (200, unit)
    for command, no_data in [("label", None), ("clean", 255)]:
        skerry(command, "in.tif", "-o", "out.tif", "--min-size", 2)
        with rasterio.open("in.tif") as before, rasterio.open("out.tif") as after:
            assert (after.crs, after.transform) == (before.crs, before.transform)
            assert after.nodata == no_data
    assert "position" in skerry("label", "in.tif", "-o", "out.png").stderr


def save_turned(name, values, orientation, **options):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    Image.fromarray(values).save(name, exif=exif, **options)


@pytest.mark.parametrize("source", ["in.jpg", "in.png"])
def test_outputs_are_shown_as_their_input_is(skerry, mask, source):
    save_turned(source, mask.astype("u1") * 255, 6)
    options = [source, "--threshold", 127]
    skerry("label", *options, "-o", "out.tif", "--preview", "preview.png")
    skerry("clean", *options, "-o", "out.png", "--min-size", 2)
    assert tifffile.TiffFile("out.tif").pages[0].tags["Orientation"].value == 6
    assert np.array_equal(tifffile.imread("out.tif") > 0, mask)
    for name in ("out.png", "preview.png"):
        assert Image.open(name).getexif()[ORIENTATION] == 6
    assert "orientation" in skerry("label", *options, "-o", "out.npy").stderr


# ---- Intensity files ----


def means(skerry, mask, intensity, *options):
    return reference.column(skerry, "intensity_mean", mask, "--intensity", intensity, *options)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_intensities_are_flipped_and_permuted_into_line(skerry, box, order):
    values = np.random.default_rng(1).random(box.shape)
    affine = np.array([[0, -0.7, 0, 90], [0.8, 0, 0, -126], [0, 0, -3, 72], [0, 0, 0, 1]])
    save_nifti("mask.nii", box, affine)
    for flips in itertools.product([1, -1], repeat=3):
        image = nibabel.Nifti1Image(values.T, affine).as_reoriented(np.transpose([order, flips]))
        if flips[0] < 0:
            image.set_qform(image.affine, code=1)
            image.set_sform(None, code=0)
        image.to_filename("scan.nii")
        assert means(skerry, "mask.nii", "scan.nii") == pytest.approx([values[box > 0].mean()])


def test_a_map_that_runs_upwards_is_flipped_into_line(skerry, box):
    values = np.random.default_rng(2).random(box[1].shape)
    reference.save_geotiff("mask.tif", box[1], transform=rasterio.Affine(2, 0, 100, 0, -2, 14))
    reference.save_geotiff("scan.tif", values[::-1], transform=rasterio.Affine(2, 0, 100, 0, 2, 0))
    assert means(skerry, "mask.tif", "scan.tif") == pytest.approx([values[box[1] > 0].mean()])


@pytest.mark.parametrize("orientation", range(2, 9))
def test_a_photograph_is_matched_as_it_is_shown(skerry, box, orientation):
    save_turned("photo.png", np.random.default_rng(3).integers(0, 256, (7, 9), "u1"), orientation)
    shown = np.asarray(ImageOps.exif_transpose(Image.open("photo.png")))
    drawn = np.zeros(shown.shape, bool)
    drawn[:2, :3] = True
    Image.fromarray(drawn).save("mask.png")
    assert means(skerry, "mask.png", "photo.png") == pytest.approx([shown[drawn].mean()])
    np.save("mask.npy", box[1])
    stored = np.asarray(Image.open("photo.png"))
    assert means(skerry, "mask.npy", "photo.png") == pytest.approx([stored[box[1] > 0].mean()])


def test_any_other_geometry_is_refused(skerry, box):
    def error(mask, intensity):
        return skerry.error(mask, "--intensity", intensity, "--stats", "table.csv")

    save_nifti("mask.nii", box, np.eye(4))
    turn = nibabel.affines.from_matvec(nibabel.eulerangles.euler2mat(0.1))
    for affine in (np.eye(4) + np.eye(4, k=3), np.diag([1, 1, 2, 1]), np.diag([-1, 1, 1, 1]), turn):
        save_nifti("scan.nii", box, affine)
        assert "another geometry" in error("mask.nii", "scan.nii")
    save_nifti("scan.nii", box, np.diag([1000, 1000, 1000, 1]), ["micron"])
    assert means(skerry, "mask.nii", "scan.nii") == [1]

    save_ome("scan.tif", box, X=1000, Y=1000, Z=500)
    assert "500 um along z, not 1 mm" in error("mask.nii", "scan.tif")
    assert means(skerry, "mask.nii", "scan.tif", "--spacing", 1) == [1]
    reference.save_geotiff("here.tif", box[1])
    reference.save_geotiff("there.tif", box[1], crs="EPSG:32634")
    assert "coordinate system" in error("here.tif", "there.tif")
