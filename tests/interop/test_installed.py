"""What `cmake --install` gives a C user."""

import os
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
HOST_IMAGE_OUTPUT = "3 components\n1 1 0 0 2\n0 0 0 2 0\n3 0 0 0 0\n"


def run(*command, **settings):
    return subprocess.check_output(command, env=os.environ | settings, text=True)


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", build, "--component", "library", "--prefix", folder)
    return folder


def test_examples_build_with_the_cmake_package(prefix, tmp_path):
    run("cmake", "-S", EXAMPLES, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    assert run(tmp_path / "host_image") == HOST_IMAGE_OUTPUT


def test_static_linking_with_pkg_config(prefix, tmp_path):
    (description,) = prefix.glob("**/skerry.pc")
    flags = run("pkg-config", "--static", "--cflags", "--libs", description).split()
    flags[flags.index("-lskerry")] = "-l:libskerry.a"
    run("cc", EXAMPLES / "host_image.c", *flags, "-o", tmp_path / "example")
    assert run(tmp_path / "example") == HOST_IMAGE_OUTPUT


@pytest.mark.parametrize(
    ("library", "start"),
    [("libskerry.so", "skerry_"), ("libskerry.a", "skerry_"), ("libskerry_npp.so", "nppi")],
)
def test_nothing_else_is_exported(prefix, library, start):
    (path,) = prefix.glob(f"**/{library}")
    table = "--dynamic" if library.endswith(".so") else "--extern-only"
    lines = run("nm", table, "--defined-only", "--portability", path).splitlines()
    names = [line.split()[0] for line in lines if not line.endswith(":")]
    assert names and all(name.startswith(start) for name in names)
