"""Label files and previews."""

import re
from pathlib import Path

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

from cli import reference


@pytest.mark.parametrize("extension", ["png", "TIF", "nii", "nii.gz"])
def test_other_programs_read_the_labels(skerry, extension):
    values = np.random.default_rng(1).integers(0, 9, (300, 301), np.uint8)
    np.save("in.npy", values)
    skerry("label", "in.npy", "-o", f"out.{extension}")
    written = Path(f"out.{extension}").rename(f"out.{extension.lower()}")
    assert np.array_equal(reference.read(written), reference.label(values))


def test_raw_and_label_types(skerry, mask):
    np.save("in.npy", mask)
    skerry("label", "in.npy", "-o", "out.raw")
    assert np.array_equal(np.fromfile("out.raw", np.int32), reference.label(mask).ravel())
    assert skerry.labels("in.npy").dtype == np.int32
    assert skerry.labels("in.npy", "--label-type", "int64").dtype == np.int64


def test_labels_that_do_not_fit(skerry):
    dots = np.zeros((512, 512), bool)
    dots[::2, ::2] = True
    np.save("in.npy", dots)
    assert ".tif" in skerry.error("in.npy", "-o", "out.png")
    assert ".tif" in skerry.error("in.npy", "-o", "out.png", "--label-type", "int32")
    assert "int64" in skerry.error("in.npy", "-o", "out.tif", "--label-type", "uint16")
    assert list(Path().iterdir()) == [Path("in.npy")]
    dots[0, 0] = False
    np.save("in.npy", dots)
    skerry("label", "in.npy", "-o", "out.png")
    assert np.asarray(Image.open("out.png")).max() == 65535
    np.save("in.npy", np.ones((2, 2, 2), bool))
    assert ".nii.gz" in skerry.error("in.npy", "-o", "out.png")


def test_tiff_keeps_its_resolution(skerry, mask):
    Image.fromarray(mask).save("scan.tif", dpi=(300, 600))
    for name in ("out.tif", "out.png"):
        skerry("label", "scan.tif", "-o", name)
        assert Image.open(name).info["dpi"] == pytest.approx((300, 600), abs=0.02)

    volume = np.stack([mask] * 2).astype(np.uint8)
    imagej = {"axes": "ZYX", "unit": "micron", "spacing": 2.5}
    tifffile.imwrite("imagej.tif", volume, imagej=True, resolution=(4, 8), metadata=imagej)
    ome = {"axes": "ZYX", "PhysicalSizeX": 0.25, "PhysicalSizeY": 0.125, "PhysicalSizeZ": 2.5}
    tifffile.imwrite("in.ome.tif", volume, metadata=ome)
    for name in ("imagej.tif", "in.ome.tif"):
        skerry("label", name, "-o", "out.tif")
        with tifffile.TiffFile("out.tif") as file:
            assert file.pages[0].resolution == (4, 8)
            assert file.imagej_metadata["unit"] == "micron"
            assert file.imagej_metadata["spacing"] == 2.5


@pytest.mark.parametrize("version", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
def test_nifti_keeps_its_geometry(skerry, version, order):
    values = np.random.default_rng(2).integers(0, 3, (6, 5, 4), np.int16)
    affine = np.array([[0, -0.7, 0, 90], [0.8, 0, 0, -126], [0, 0, -3, 72], [0, 0, 0, 1]])
    image = version(values, affine, version.header_class(endianness=order), dtype=np.int16)
    image.set_qform(affine + np.eye(4, k=3), code=1)
    image.header.set_slope_inter(2, 0)
    image.to_filename("in.nii")
    skerry("label", "in.nii", "-o", "out.nii.gz")
    before, after = nibabel.load("in.nii"), nibabel.load("out.nii.gz")
    assert type(after) is version
    assert np.array_equal(after.get_sform(), before.get_sform())
    assert np.array_equal(after.get_qform(), before.get_qform())
    assert after.header.get_zooms() == before.header.get_zooms()
    assert np.array_equal(after.get_fdata().T, reference.label(values.T))


@pytest.mark.parametrize("version", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize(
    ("descrip", "aux_file", "marked"),
    [
        (b"TE=30;Time=101500.000", b"", "aux_file"),
        (b"d" * 80, b"", "aux_file"),
        (b"d" * 55, b"MGH-Subcortical", "descrip"),
        (b"", b"a" * 24, "descrip"),
        (b"d" * 56, b"MGH-Subcortical", None),
    ],
)
def test_the_mark_takes_no_text_from_nifti(skerry, version, descrip, aux_file, marked):
    image = version(np.eye(5, dtype=np.uint8)[..., None] * 7, np.eye(4))
    texts = {"descrip": descrip, "aux_file": aux_file}
    for field, text in texts.items():
        image.header[field] = text
    image.to_filename("in.nii")
    skerry("clean", "in.nii", "--min-size=1", "-o", "once/")
    skerry("label", "once/in.nii", "-o", "twice/")  # other voxels, so the mark is replaced
    for folder in "once", "twice":
        header = nibabel.load(f"{folder}/in.nii").header
        for field, text in texts.items():
            mark = rb" ?Skerry \w{16}" if field == marked else b""
            assert re.fullmatch(re.escape(text) + mark, header[field].item())
        skerry("label", "in.nii", "-o", f"{folder}/", status=0 if marked else 2)


def test_long_axes_need_nifti_2(skerry):
    values = np.arange(80000).reshape(2, 40000) % 3
    np.save("in.npy", values)
    skerry("label", "in.npy", "-o", "out.nii")
    assert np.array_equal(reference.read(Path("out.nii")), reference.label(values))


def preview_colours(skerry, *arguments):
    skerry("label", *arguments, "--preview", "preview.png")
    return reference.colour_values(np.asarray(Image.open("preview.png")))


def test_preview_gives_each_component_its_own_stable_colour(skerry):
    np.save("many.npy", np.arange(250_000).reshape(500, 500))
    np.save("few.npy", np.arange(5).reshape(1, 5))
    colours = preview_colours(skerry, "many.npy")
    assert colours[0, 0] == 0
    assert len(np.unique(colours)) == colours.size
    assert np.array_equal(preview_colours(skerry, "few.npy"), colours[:1, :5])


def test_preview_of_a_volume_shows_three_middle_slices(skerry):
    volume = np.arange(5 * 6 * 7).reshape(5, 6, 7)
    np.save("flat.npy", volume.ravel())
    np.save("volume.npy", volume)
    expected = preview_colours(skerry, "flat.npy").reshape(volume.shape)
    colours = preview_colours(skerry, "volume.npy")
    assert np.array_equal(colours[:, :7], expected[2])
    assert np.array_equal(colours[:5, 11:18], expected[:, 3])
    assert np.array_equal(colours[:5, 22:], expected[:, :, 3])


def save_again(name):
    """As an editor would, with the comments kept."""
    if ".nii" in name:
        image = nibabel.load(name, mmap=False)
        edited = np.asarray(image.dataobj) * 2
        nibabel.Nifti1Image(edited, None, image.header).to_filename(name)
    elif name.endswith(".tif"):
        software = tifffile.TiffFile(name).pages[0].software
        tifffile.imwrite(name, tifffile.imread(name) * 2, software=software, compression="zlib")
    else:
        texts = PngImagePlugin.PngInfo()
        texts.add_text("Software", Image.open(name).text["Software"])
        Image.fromarray(np.asarray(Image.open(name)) * 2).save(name, pnginfo=texts)


@pytest.mark.parametrize("extension", ["png", "tif", "nii", "nii.gz"])
def test_an_output_that_was_edited_is_not_ours(skerry, mask, extension):
    np.save("in.npy", mask)
    arguments = ["label", "in.npy", "-o", "out/", "--format", extension]
    skerry(*arguments)
    skerry(*arguments)
    save_again(f"out/in.{extension}")
    assert "--overwrite" in skerry(*arguments, status=2).stderr
