"""Photographs and soft edges are refused, and masks of every kind are not."""

import io
import os
import re

import numpy as np
import pytest
import tifffile
from matplotlib import pyplot as plt
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage
from skimage import data as samples
from skimage import measure, segmentation

from cli import reference


def discs(size, radius, mode="L", backdrop="black", colours=("white",) * 3):
    image = Image.new(mode, (size, size), backdrop)
    for (x, y), colour in zip([(0.25, 0.25), (0.7, 0.33), (0.45, 0.72)], colours, strict=True):
        ImageDraw.Draw(image).circle((x * size, y * size), radius, colour)
    return image


def once_a_jpeg(image):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=95)
    return Image.open(file)


def micrograph():
    light = 10 + 100 * ndimage.gaussian_filter(np.asarray(discs(200, 20)) / 255, 2)
    return Image.fromarray(np.random.default_rng(1).poisson(light).astype("u2"))


PICTURES = {
    "lanczos": lambda: discs(800, 120).resize((200, 200), Image.LANCZOS),
    "coarse": lambda: discs(400, 60).resize((200, 200), Image.BOX),
    "tiny": lambda: discs(256, 20).resize((64, 64), Image.BOX),
    "sparse": lambda: discs(3000, 40).resize((1500, 1500), Image.BICUBIC),
    "coloured": lambda: discs(800, 120, "RGB", "white", ("red", "blue", "black")).reduce(4),
    "once a jpeg": lambda: once_a_jpeg(discs(200, 30)),
    "grey photograph": lambda: Image.fromarray(samples.camera()),
    "colour photograph": lambda: Image.fromarray(samples.astronaut()),
    "quantised photograph": lambda: Image.fromarray(samples.astronaut()).quantize(),
    "micrograph": micrograph,
}


def assert_needs_a_choice(skerry, name):
    assert "--threshold" in skerry.error(name)
    assert "--threshold" in skerry.error(name, "--invert")
    assert "--threshold" in skerry("clean", name, "-o", "out.tif", "--largest=1", status=1).stderr
    for option in ("--threshold=otsu", "--binary", "--by-value", "--background=0"):
        assert skerry.counts(name, option)[0] > 0


@pytest.mark.parametrize("kind", PICTURES)
def test_shading_needs_a_choice(skerry, kind):
    PICTURES[kind]().save("in.png")
    assert_needs_a_choice(skerry, "in.png")


def enlarged(array, factor):
    return ndimage.zoom(array, [1] * (array.ndim - 2) + [factor] * 2, order=0)


@pytest.mark.parametrize("factor", [1.5, 2, 3, 8])
@pytest.mark.parametrize("kind", ["lanczos", "once a jpeg", "colour photograph", "micrograph"])
def test_repeated_pixels_hide_no_shading(skerry, kind, factor):
    picture = PICTURES[kind]().crop((0, 0, 200, 200))
    picture.resize((int(200 * factor),) * 2, Image.NEAREST).save("in.png", compress_level=1)
    assert "--threshold" in skerry.error("in.png")


def test_enlarged_coins_need_a_choice(skerry):
    tifffile.imwrite("in.tif", samples.coins().repeat(2, 0).repeat(2, 1))
    assert_needs_a_choice(skerry, "in.tif")


GRADIENTS = {
    "down": lambda: Image.linear_gradient("L"),
    "across": lambda: Image.linear_gradient("L").rotate(90).resize((3000, 40)),
    "radial": lambda: Image.radial_gradient("L").resize((900, 900), Image.BILINEAR),
    "coloured": lambda: ImageOps.colorize(Image.linear_gradient("L"), "navy", "yellow"),
}


@pytest.mark.parametrize("kind", GRADIENTS)
def test_a_gradient_gets_a_note(skerry, kind):
    GRADIENTS[kind]().save("in.png")
    assert re.search("gradient.*--threshold", skerry("label", "in.png").stderr)
    for option in ("--threshold=otsu", "--binary", "--by-value"):
        assert "gradient" not in skerry("label", "in.png", option).stderr


def test_labels_in_rows_are_no_gradient(skerry):
    np.save("superpixels.npy", segmentation.slic(samples.astronaut(), 3000))
    np.save("tiles.npy", enlarged(np.arange(1600).reshape(40, 40), 10))
    assert "gradient" not in skerry("label", "superpixels.npy", "tiles.npy").stderr


def test_a_figure_needs_a_choice(skerry):
    figure, axes = plt.subplots()
    axes.scatter([1, 2, 3], [1, 3, 2], s=2000)
    axes.axis("off")
    figure.savefig("in.png")
    assert_needs_a_choice(skerry, "in.png")


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_only_lossy_webp_needs_a_choice(skerry, mode):
    values = np.array(discs(200, 30, mode))
    values[0, 0] = 0  # or the encoder drops the alpha channel
    for name, exact in [("exact.tif", True), ("lossy.tif", False)]:
        options = {"lossless": exact, "level": 80}
        tifffile.imwrite(name, values, compression="webp", compressionargs=options)
    assert skerry.counts("exact.tif") == [3]
    assert "lossy WebP" in skerry.error("lossy.tif")
    assert_needs_a_choice(skerry, "lossy.tif")


@pytest.mark.parametrize("codec", ["lerc", "lerc_deflate"])
@pytest.mark.parametrize("type_", ["uint8", "float32"])
def test_only_lossy_lerc_needs_a_choice(skerry, type_, codec):
    values = np.asarray(discs(200, 30), type_)
    for name, error in [("exact.tif", 0), ("lossy.tif", 4)]:
        reference.save_geotiff(name, values, compress=codec, max_z_error=error)
    assert skerry.counts("exact.tif") == [3]
    assert "lossy LERC" in skerry.error("lossy.tif")


def masks():
    random = np.random.default_rng(1)
    for classes in (2, 3, 6, 9, 20, 50):
        for shape in [(12, 12), (200, 200), (40, 40, 40)]:
            noise = random.integers(0, classes, shape)
            yield noise
            if classes < 50:
                yield measure.label(noise)
                yield measure.label(noise, connectivity=1)
    yield np.arange(10000).reshape(100, 100)
    yield segmentation.watershed(random.random((200, 200)))
    yield segmentation.slic(samples.astronaut(), 3000)[::4, ::4]
    yield samples.camera() // 32  # classes that have an order
    yield np.minimum(ndimage.distance_transform_cdt(discs(200, 30)), 12)
    fields = np.kron(random.integers(0, 60, (16, 16)), np.ones((20, 20), int))
    yield np.where(random.random(fields.shape) < 0.1, random.integers(0, 60, fields.shape), fields)


def assert_none_is_refused(skerry, arrays):
    for n, array in enumerate(arrays):
        np.save(f"{n}.npy", array)
    assert len(skerry.counts(".")) == len(os.listdir()) > 0


@pytest.mark.parametrize("factor", [1, 1.5, 2, 5])
def test_masks_are_no_photographs(skerry, factor):
    assert_none_is_refused(skerry, (enlarged(mask, factor) for mask in masks()))


def real_masks(data):
    for nuclei in np.load(data / "nuclei/dsb2018.npz").values():
        yield nuclei[::4, ::4]
    neurons = np.load(data / "volumes/connectomics_a.npz")["a"]
    yield neurons[::8, ::8, ::8]
    for axis in range(3):
        yield from neurons.swapaxes(0, axis)[::8]


@pytest.mark.parametrize("factor", [1, 2])
def test_real_masks_are_no_photographs(skerry, data, factor):
    assert_none_is_refused(skerry, (enlarged(mask, factor) for mask in real_masks(data)))
