"""What the pages of a TIFF file mean."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from cli import reference


@pytest.fixture
def hyperstack():
    """Axes T, Z, C, Y, X."""
    return np.random.default_rng(1).integers(0, 3, (2, 5, 3, 9, 11), np.uint16)


def save_pages(path, pages, first_description=None):
    with tifffile.TiffWriter(path) as file:
        for i, page in enumerate(pages):
            file.write(page, metadata=None, description=None if i else first_description)


def test_pages_are_a_volume_or_slices(skerry, hyperstack):
    volume = hyperstack[0, :, 0]
    save_pages("in.tif", volume)
    assert np.array_equal(skerry.labels("in.tif"), reference.label(volume))
    assert np.array_equal(skerry.labels("in.tif", "--slices"), list(map(reference.label, volume)))


def test_pages_of_different_sizes_are_independent(skerry, mask):
    pages = [mask, mask[:20].astype(np.uint16), mask[:, :9]]
    save_pages("in.tif", [page.astype(np.uint8) for page in pages])
    assert "differ in size" in skerry("label", "in.tif", "-o", "out.tif").stderr
    with tifffile.TiffFile("out.tif") as file:
        for page, source in zip(file.pages, pages, strict=True):
            assert np.array_equal(page.asarray(), reference.label(source))
    assert ".tif can" in skerry.error("in.tif", "-o", "out.npy")


def test_reduced_pages_are_skipped(skerry, mask):
    with tifffile.TiffWriter("in.tif") as file:
        file.write(mask[::4, ::4].astype("u1"), subfiletype=1, metadata=None)
        file.write(mask.astype("u1"), metadata=None)
        file.write(mask[::2, ::2].astype("u1"), subfiletype=1, metadata=None)
    assert np.array_equal(skerry.labels("in.tif"), reference.label(mask))


@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("TZCYX", {"imagej": True}),
        ("TZCYX", {"imagej": True, "truncate": True, "byteorder": ">"}),
        ("TZCYX", {"ome": True}),
        ("CZTYX", {"ome": True}),
        ("ZCTYX", {}),
    ],
)
def test_time_is_a_batch_and_channels_need_a_choice(skerry, hyperstack, axes, options):
    stored = hyperstack.transpose(["TZCYX".index(axis) for axis in axes])
    tifffile.imwrite("in.tif", stored, photometric="minisblack", metadata={"axes": axes}, **options)
    assert "3 channels; choose one with --channel" in skerry.error("in.tif")
    expected = [reference.label(volume) for volume in hyperstack[:, :, 1]]
    assert np.array_equal(skerry.labels("in.tif", "--channel", 1), expected)
    skerry("label", "in.tif", "--channel", 1, "-o", "out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == "TZYX"
        assert np.array_equal(file.asarray(), expected)


def test_four_unnamed_axes_are_not_one_volume(skerry, hyperstack):
    tifffile.imwrite("in.tif", hyperstack[:, :, 0])
    assert np.array_equal(skerry.labels("in.tif"), list(map(reference.label, hyperstack[:, :, 0])))


def ome(sizes, planes=""):
    pixels = f'<Pixels DimensionOrder="XYZCT" SizeX="11" SizeY="9" {sizes}>{planes}</Pixels>'
    return f'<?xml version="1.0"?><OME xmlns="x"><Image>{pixels}</Image></OME>'


def test_ome_planes_in_any_order(skerry, hyperstack):
    volume, order = hyperstack[0, :, 0], [3, 0, 4, 1, 2]
    planes = "".join(f'<TiffData IFD="{page}" FirstZ="{z}"/>' for page, z in enumerate(order))
    save_pages("in.tif", volume[order], ome('SizeZ="5" SizeC="1" SizeT="1"', planes))
    assert np.array_equal(skerry.labels("in.tif"), reference.label(volume))


def test_ome_with_several_images(skerry, hyperstack):
    volumes = [hyperstack[0, :, 0], hyperstack[1, :2, 0, :5]]
    with tifffile.TiffWriter("in.tif", ome=True) as file:
        for volume in volumes:
            file.write(volume, metadata={"axes": "ZYX"})
    assert skerry.counts("in.tif") == [reference.label(volume).max() for volume in volumes]


def test_part_of_an_ome_set_is_ambiguous(skerry, hyperstack):
    volume = hyperstack[0, :, 0]
    save_pages("in.tif", volume, ome('SizeZ="5" SizeC="1" SizeT="4"'))
    assert "--ndim 3" in skerry.error("in.tif")
    assert np.array_equal(skerry.labels("in.tif", "--ndim", 3), reference.label(volume))


def test_imagej_stack_with_missing_pages(skerry, hyperstack):
    save_pages("in.tif", hyperstack[0, :, 0], "ImageJ=1.53\nimages=6\nslices=6\n")
    assert "truncated" in skerry.error("in.tif")


def test_packed_pixels_are_never_taken_for_the_rest_of_a_stack(skerry):
    options = {"bitspersample": 7, "metadata": None, "description": "ImageJ=1.53\nimages=2\n"}
    tifffile.imwrite("in.tif", np.ones((2, 2), np.uint8), **options)
    with open("in.tif", "ab") as file:
        file.write(bytes(4))
    assert "truncated" in skerry.error("in.tif")


def test_samples_that_are_not_colours_are_channels(skerry, hyperstack):
    values = np.moveaxis(hyperstack[0, :, 0], 0, -1)
    tifffile.imwrite("in.tif", values, photometric="minisblack", planarconfig="contig")
    assert "5 channels" in skerry.error("in.tif")
    assert np.array_equal(skerry.labels("in.tif", "--channel", 4), reference.label(values[..., 4]))


@pytest.mark.parametrize("mode", ["L", "YCbCr"])
def test_jpeg_compression_needs_a_threshold(skerry, mask, mode):
    Image.fromarray(mask).convert(mode).save("in.tif", compression="jpeg", quality=95)
    assert "JPEG needs --threshold" in skerry.error("in.tif")
    assert np.array_equal(skerry.labels("in.tif", "--threshold", 127), reference.label(mask))


@pytest.mark.parametrize("shape", [(4, 40, 40), (3, 40, 40), (2, 3, 40, 40)])
@pytest.mark.parametrize("options", [{}, {"tile": (16, 16), "compression": "zlib"}])
def test_planes_that_tifffile_took_for_colours_are_a_volume(skerry, shape, options):
    values = np.random.default_rng(2).integers(0, 3, shape, np.uint8)
    tifffile.imwrite("in.tif", values, photometric="rgb", planarconfig="separate", **options)
    expected = [reference.label(volume) for volume in values.reshape(-1, *shape[-3:])]
    assert np.array_equal(skerry.labels("in.tif"), np.reshape(expected, shape))
    assert "--channel" in skerry("clean", "in.tif", "-o", "out.tif", "--min-size", 1).stderr
    assert np.array_equal(tifffile.imread("out.tif"), values)
    if shape[-3] == 3:
        assert np.array_equal(
            skerry.labels("in.tif", "--channel", 1), reference.label(values[..., 1, :, :])
        )


@pytest.mark.parametrize("axes", ["SYX", "CYX", None])
def test_named_or_interleaved_samples_are_colours(skerry, hyperstack, axes):
    rgb = np.moveaxis(hyperstack[0, 0], 0, -1)
    stored, metadata = (hyperstack[0, 0], {"axes": axes}) if axes else (rgb, {})
    planes = "separate" if axes else "contig"
    tifffile.imwrite("in.tif", stored, photometric="rgb", planarconfig=planes, metadata=metadata)
    assert np.array_equal(skerry.labels("in.tif"), reference.label(reference.colour_values(rgb)))


@pytest.mark.parametrize("depths", [(5, 5), (5, 2), (3, 3), (4, 1)])
@pytest.mark.parametrize("truncate", [False, True])
def test_each_series_is_an_image(skerry, hyperstack, depths, truncate):
    volumes = [hyperstack[i, :depth, 0].squeeze() for i, depth in enumerate(depths)]
    with tifffile.TiffWriter("in.tif") as file:
        for volume in volumes:
            colour = len(volume) in (3, 4)
            planes = {"photometric": "rgb", "planarconfig": "separate"} if colour else {}
            file.write(volume, truncate=truncate, **planes)
    expected = [reference.label(volume).max() for volume in volumes]
    assert skerry.counts("in.tif") == expected
    skerry("clean", "in.tif", "-o", "out.tif", "--min-size", 1)
    assert skerry.counts("out.tif") == expected


def test_appended_frames_keep_their_axes(skerry, hyperstack):
    for frame in hyperstack[0]:
        options = {"append": True, "photometric": "minisblack"}
        tifffile.imwrite("channels.tif", frame, metadata={"axes": "CYX"}, **options)
        tifffile.imwrite("plain.tif", frame[1], **options)
    frames = hyperstack[0, :, 1]
    expected = list(map(reference.label, frames))
    assert "3 channels" in skerry.error("channels.tif")
    assert np.array_equal(skerry.labels("channels.tif", "--channel", 1), expected)
    assert np.array_equal(skerry.labels("plain.tif"), expected)
    assert "--ndim 3" in skerry("label", "plain.tif").stderr
    assert np.array_equal(skerry.labels("plain.tif", "--ndim", 3), reference.label(frames))


@pytest.mark.parametrize("options", [{}, {"compression": "zlib"}, {"ome": True}])
def test_bool_arrays_are_read_as_written(skerry, mask, options):
    for values in (mask, np.stack([mask] * 2)):
        tifffile.imwrite("in.tif", values, metadata={"axes": "ZYX"[-values.ndim :]}, **options)
        assert np.array_equal(skerry.labels("in.tif"), reference.label(values))
        assert "min-is-white" not in skerry("label", "in.tif").stderr
