"""Fixtures that all Python tests share."""

import importlib
import os
from pathlib import Path

import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX shares the GPU


@pytest.fixture(scope="session")
def build():
    """The build folder under test: SKERRY_BUILD, or build/."""
    return Path(os.environ.get("SKERRY_BUILD", Path(__file__).parent.parent / "build")).resolve()


@pytest.fixture(scope="session")
def simulated(build):
    """An environment in which a program loads the simulated driver."""
    return {**os.environ, "LD_LIBRARY_PATH": str(build / "sim")}


@pytest.fixture(scope="session")
def data():
    """The folder of real inputs that SKERRY_DATA names."""
    if not os.environ.get("SKERRY_DATA"):
        pytest.skip("SKERRY_DATA names no folder of real inputs")
    return Path(os.environ["SKERRY_DATA"]).resolve()


@pytest.fixture(scope="session")
def gpu():
    """Skips unless the package can run its kernels."""
    skerry = importlib.import_module("skerry")
    try:
        skerry.label([1], device="cuda")
    except skerry.DeviceError as error:
        if len(skerry.devices()) > 1 and "no GPU kernels" not in str(error):
            raise
        pytest.skip("needs a GPU, and a build with kernels")


@pytest.fixture(scope="session")
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture(scope="session")
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture(scope="session", params=["cpu", "cuda", "cupy", "torch"])
def place(request):
    from places import Place

    if request.param == "cupy":
        return Place(request.getfixturevalue("cupy").asarray)
    if request.param == "torch":
        torch = request.getfixturevalue("torch")
        return Place(lambda array: torch.from_numpy(array.copy()).cuda())
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return Place(device=request.param)
