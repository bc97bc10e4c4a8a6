"""Files that other programs wrote, from the folder that SKERRY_DATA names."""

import numpy as np
import pytest
from skimage import measure

from cli import reference


@pytest.mark.parametrize("folder", ["png", "pnm", "tiff", "nifti"])
def test_format_samples(skerry, data, folder):
    paths = sorted((data / "formats" / folder).iterdir())
    assert paths
    for path in paths:
        values, options = reference.read(path), ["--by-value", "--background", 0]
        if values.dtype.kind == "f" and (values % 1).any():
            threshold = float(np.median(values))
            values, options = values > threshold, ["--threshold", threshold]
        label = measure.label if values.dtype == bool else reference.label
        expected = [label(volume) for volume in values] if values.ndim == 4 else label(values)
        assert np.array_equal(skerry.labels(path, *options), expected), path


def test_masks(skerry, data):
    skerry("label", data / "masks", "-o", "out", "--format", "npy")
    for path in sorted((data / "masks").iterdir()):
        expected = measure.label(reference.read(path))
        assert np.array_equal(np.load(f"out/{path.stem}.npy"), expected), path


def test_npp_images(skerry, data):
    names = ["teapot", "CT_skull", "PCB_METAL", "PCB2", "PCB_1280"]
    paths = [next((data / "npp").glob(f"{name}*.raw")) for name in names]
    assert skerry.counts(*paths, "--background", "none") == [155343, 407, 3732, 1202, 1436]
    four = skerry.counts(*paths, "--background", "none", "--connectivity", 4)
    assert four == [155930, 585, 4481, 2864, 1587]
