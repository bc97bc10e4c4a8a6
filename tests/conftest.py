"""Fixtures that all Python tests share."""

import os
from pathlib import Path

import pytest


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
