"""The places where the Python tests' arrays can live."""

import importlib

import numpy as np
import pytest
import skerry


class Place:
    """Moves arrays to a framework and back. `options` go with every call."""

    def __init__(self, put=np.asarray, **options):
        self.put = put
        self.options = options

    @staticmethod
    def get(array):
        if hasattr(array, "cpu"):
            return array.cpu().numpy()
        return array.get() if hasattr(array, "get") else np.asarray(array)

    def label(self, image, **options):
        labels, count = skerry.label(self.put(image), **options, **self.options)
        return self.get(labels), self.get(count)

    def clean(self, image, **options):
        return self.get(skerry.clean(self.put(image), **options, **self.options))

    def measure(self, image, intensity=None, **options):
        intensity = None if intensity is None else self.put(intensity)
        table = skerry.measure(self.put(image), intensity=intensity, **options, **self.options)
        return {name: self.get(column) for name, column in table.items()}


def require_gpu():
    try:
        skerry.label([1], device="cuda")
    except skerry.DeviceError as error:
        if len(skerry.devices()) > 1 and "no GPU kernels" not in str(error):
            raise
        pytest.skip("needs a GPU, and a build with kernels")


def gpu_framework(name):
    require_gpu()
    pytest.importorskip(name)
    return importlib.import_module(name)


@pytest.fixture(scope="session")
def cupy():
    return gpu_framework("cupy")


@pytest.fixture(scope="session")
def torch():
    return gpu_framework("torch")


@pytest.fixture(scope="session", params=["cpu", "cuda", "cupy", "torch"])
def place(request):
    if request.param == "cupy":
        return Place(request.getfixturevalue("cupy").asarray)
    if request.param == "torch":
        torch = request.getfixturevalue("torch")
        return Place(lambda array: torch.from_numpy(np.array(array)).cuda())
    if request.param == "cuda":
        require_gpu()
    return Place(device=request.param)
