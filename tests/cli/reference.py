"""The rules for turning a file into labels, written with Pillow, tifffile, nibabel and skimage."""

import imagecodecs
import nibabel
import numpy as np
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


def palette_values(indices, colours, visible):
    used = colours[np.unique(indices[visible])]
    return colours[indices, 0] if (used == used[:, :1]).all() else indices


def read_with_pillow(path):
    image = Image.open(path)
    values = np.asarray(image)
    header = path.read_bytes()[:26]
    depth, kind = header[24:] if image.format == "PNG" else (8, 0)
    if image.mode == "P":
        visible = np.asarray(image.convert("RGBA"))[..., 3] > 0
        colours = np.reshape(image.getpalette(), (-1, 3))
        return palette_values(values, colours, visible) * visible
    if depth == 16 and kind:  # Pillow drops the low bytes of these
        values = imagecodecs.png_decode(path.read_bytes())
    if values.ndim == 2:
        key = image.info.get("transparency")
        scale = 255 // (2**depth - 1) if depth in (2, 4) else 1
        return values if key is None else values * (values != key * scale)
    visible = values[..., -1] > 0 if values.shape[-1] in (2, 4) else True
    return (values[..., 0] if values.shape[-1] == 2 else colour_values(values)) * visible


def read_tiff(path):
    with tifffile.TiffFile(path) as file:
        page, values = file.pages[0], file.asarray()
        if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
            return palette_values(values, page.colormap.T, np.ones(values.shape, bool))
        if page.photometric == tifffile.PHOTOMETRIC.RGB:
            return colour_values(values)
        is_inverted = values.dtype == bool and page.photometric == tifffile.PHOTOMETRIC.MINISWHITE
        return ~values if is_inverted else values


def read(path):
    if ".nii" in path.suffixes:
        return np.asanyarray(nibabel.load(path).dataobj).T
    return read_tiff(path) if path.suffix.startswith(".tif") else read_with_pillow(path)
