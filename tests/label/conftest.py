"""The places where the Python tests' arrays can live."""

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


@pytest.fixture(scope="session", params=["cpu", "cuda", "cupy", "torch"])
def place(request):
    if request.param == "cupy":
        return Place(request.getfixturevalue("cupy").asarray)
    if request.param == "torch":
        torch = request.getfixturevalue("torch")
        return Place(lambda array: torch.from_numpy(np.array(array)).cuda())
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return Place(device=request.param)
