"""--overlay."""

import os

import numpy as np
import pytest
from PIL import Image

ZOOM = 8  # of a small image


def overlay(skerry, *arguments):
    skerry("label", *arguments, "--overlay", "overlay.png")
    return np.asarray(Image.open("overlay.png")).astype(int)


def is_coloured(rgb):
    return np.ptp(rgb, axis=-1) > 0


def greys(rgb):
    """At the middle of each of the image's pixels, which no border reaches."""
    middles = rgb[ZOOM // 2 :: ZOOM, ZOOM // 2 :: ZOOM]
    assert not is_coloured(middles).any()
    return middles[..., 0]


@pytest.mark.parametrize("options", [[], ["--instances"]])
def test_touching_objects_have_borders_in_their_own_colours(skerry, options):
    values = np.zeros((6, 9), np.uint8)
    values[1:5, 1:4], values[1:5, 4:] = 5, 9
    np.save("in.npy", values)
    skerry("label", "in.npy", "--preview", "preview.png")
    first, second = np.asarray(Image.open("preview.png"))[2, 3:5].tolist()
    row = overlay(skerry, "in.npy", *options)[3 * ZOOM]
    assert np.flatnonzero(is_coloured(row)).tolist() == [7, 8, 31, 32, 71]
    assert row[is_coloured(row)].tolist() == [first] * 3 + [second] * 2


def test_a_speck_in_a_large_image_is_seen(skerry):
    values = np.zeros((700, 1500), bool)
    values[100, 200] = True
    values[300:303, 400:403] = True
    np.save("in.npy", values)
    rgb = overlay(skerry, "in.npy")
    assert rgb.shape == (700, 1500, 3)
    assert is_coloured(rgb[99:102, 199:202]).all()
    assert rgb[301, 401].tolist() == [96] * 3


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [("uint16", 1, 3000), ("int16", 1, -900), ("float32", 1e-9, 0), ("float64", 1e304, 0)],
)
def test_contrast_ignores_outliers(skerry, mask, dtype, scale, offset):
    np.save("in.npy", mask)
    ramp = np.arange(mask.size).reshape(mask.shape)
    light = (ramp * scale + offset).astype(dtype)
    light[-1, -1] = np.finfo(dtype).max if "float" in dtype else np.iinfo(dtype).max
    if "float" in dtype:
        light[0, :2] = np.nan, -np.inf
    np.save("light.npy", light)
    shown = greys(overlay(skerry, "in.npy", "--intensity", "light.npy"))
    assert np.abs(shown - ramp / ramp.max() * 216).max() < 2


@pytest.mark.parametrize(("value", "grey"), [(0, 0), (7, 216), (np.nan, 0)])
def test_a_constant_image_still_has_borders(skerry, mask, value, grey):
    np.save("in.npy", mask)
    np.save("light.npy", np.full(mask.shape, value, float))
    rgb = overlay(skerry, "in.npy", "--intensity", "light.npy")
    assert (greys(rgb) == grey).all()
    assert is_coloured(rgb).any()


def test_channels_and_colours_show_their_brightness(skerry, mask):
    np.save("in.npy", mask)
    np.save("dim.npy", mask[::-1] * 0.01)
    rgb = overlay(skerry, "in.npy", "--intensity", "self", "--intensity", "dim.npy")
    assert np.array_equal(greys(rgb), (mask | mask[::-1]) * 216)
    Image.fromarray(np.uint8([[[0, 0, 0], [0, 0, 255], [255, 0, 0], [0, 255, 0]]])).save("in.png")
    assert (np.diff(greys(overlay(skerry, "in.png"))) > 10).all()


@pytest.mark.parametrize(("spacing", "stretch"), [("3,1,1", (3, 1, 1)), ("1,2,2", (1, 2, 2))])
def test_a_volume_shows_three_planes_in_proportion(skerry, spacing, stretch):
    volume = np.random.default_rng(1).random((5, 6, 7)) < 0.5
    np.save("in.npy", volume)
    rgb = overlay(skerry, "in.npy", "--spacing", spacing)
    left = 0
    for axis in range(3):
        plane = np.kron(
            volume.take(volume.shape[axis] // 2, axis), np.ones(np.delete(stretch, axis))
        )
        height, width = np.multiply(plane.shape, ZOOM)
        assert np.array_equal(greys(rgb[:height, left : left + width]), plane * 96)
        left += width + 4
    assert rgb.shape[1] == left - 4


def test_a_folder_of_overlays_spares_other_pictures(skerry, mask):
    np.save("a.npy", mask)
    np.save("b.npy", np.stack([mask] * 3))
    arguments = ["a.npy", "b.npy", "--slices", "--overlay", "out"]
    for _ in range(2):
        assert "overlay shows image 1" in skerry("label", *arguments).stderr
    assert sorted(os.listdir("out")) == ["a.png", "b.png"]
    Image.fromarray(mask).save("out/b.png")
    assert "--overwrite" in skerry.error(*arguments, status=2)
