"""Making files and reading them by the manual's rules, with the libraries that users have."""

import csv
import io

import imagecodecs
import nibabel
import numpy as np
import rasterio
import tifffile
from PIL import Image
from skimage import measure


def label(values, foreground=None, connectivity=None):
    """By value, in the order of first pixels. Ranks keep floats and wide integers apart."""
    values = np.asarray(values)
    ranks = np.unique(values, return_inverse=True)[1].reshape(values.shape) + 1
    foreground = values != 0 if foreground is None else foreground
    labels = measure.label(np.where(foreground, ranks, 0), connectivity=connectivity)
    old, first = np.unique(labels, return_index=True)
    numbers = np.zeros(labels.max() + 1, int)
    numbers[old[old > 0][np.argsort(first[old > 0])]] = np.arange(1, labels.max() + 1)
    return numbers[labels]


def colour_values(rgb):
    red, green, blue = np.moveaxis(rgb.astype(np.uint64), -1, 0)[:3]
    return (red << 32) | (green << 16) | blue


def palette_values(indices, colours, visible_entries=slice(None)):
    visible = colours[visible_entries]
    return colours[indices, 0] if (visible == visible[:, :1]).all() else indices


def read_with_pillow(path):
    """The values, and which of them are not transparent."""
    image = Image.open(path)
    values = np.asarray(image)
    header = path.read_bytes()[:26]
    depth, kind = header[24:] if image.format == "PNG" else (8, 0)
    if image.mode == "P":
        image.apply_transparency()
        entries = np.reshape(image.getpalette("RGBA"), (-1, 4))
        visible = entries[:, 3] > 0
        return palette_values(values, entries[:, :3], visible), visible[values]
    if depth == 16 and kind:  # Pillow drops the low bytes of these
        values = imagecodecs.png_decode(path.read_bytes())
    if values.ndim == 2:
        key = image.info.get("transparency", -1)
        scale = 255 // (2**depth - 1) if depth in (2, 4) else 1
        return values, values != (key * scale if key <= 2**depth - 1 else key)
    visible = values[..., -1] > 0 if values.shape[-1] in (2, 4) else True
    return values[..., 0] if values.shape[-1] == 2 else colour_values(values), visible


def read_tiff(path):
    with tifffile.TiffFile(path) as file:
        page, values = file.pages[0], file.asarray()
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
            return palette_values(values, page.colormap.T)
        if page.photometric == tifffile.PHOTOMETRIC.RGB:
            return colour_values(values)
        is_inverted = values.dtype == bool and page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        return ~values if is_inverted else values


def read(path):
    if ".nii" in path.suffixes:
        return np.asanyarray(nibabel.load(path).dataobj).T
    if path.suffix.startswith(".tif"):
        return read_tiff(path)
    values, visible = read_with_pillow(path)
    return values * visible


def rows(skerry, *arguments):
    return list(csv.DictReader(io.StringIO(skerry("label", *arguments, "--stats", "-").stdout)))


def column(skerry, name, *arguments):
    return [float(row[name]) for row in rows(skerry, *arguments)]


def with_palette(indices, colours):
    image = Image.fromarray(indices.astype(np.uint8), "P")
    image.putpalette(np.ravel(colours).tolist())
    return image


def save_geotiff(path, values, scales=None, offsets=None, mask=None, **options):
    bands = values.reshape(-1, *values.shape[-2:])
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(1, 0, 5e5, 0, -1, 4e6)}
    count, height, width = bands.shape
    with rasterio.open(
        path, "w", "GTiff", width, height, count, dtype=values.dtype, **place | options
    ) as file:
        file.write(bands)
        if scales:
            file.scales, file.offsets = scales, offsets or [0] * count
        if mask is not None:
            file.write_mask(mask)
