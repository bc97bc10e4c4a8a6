"""The places where the Python tests' arrays can live."""

import numpy as np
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

    def __call__(self, function, *arguments, **options):
        """Calls one of the package's functions on NumPy arrays, and gives those back."""

        def put(value):
            return self.put(value) if isinstance(value, np.ndarray) else value

        options = {name: put(value) for name, value in options.items()}
        result = getattr(skerry, function)(*map(put, arguments), **options, **self.options)
        return tuple(map(self.get, result)) if isinstance(result, tuple) else self.get(result)
