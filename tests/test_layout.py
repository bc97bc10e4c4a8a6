"""The source follows docs/architecture.md: includes point one way, and files state their job."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["os", "core", "device", "schedule", "image", "table", "runs", "blocks"]


def sources(folder, suffixes=(".c", ".h", ".cu", ".cuh")):
    found = [path for path in (ROOT / folder).rglob("*") if path.suffix in suffixes]
    assert found
    return found


def includes(path):
    return re.findall(r'^\s*#\s*include "(.*)"', path.read_text(), re.M)


def test_the_library_includes_only_lower_layers():
    for path in sources("src"):
        own = path.relative_to(ROOT / "src").parts[0]
        below = LAYERS[: LAYERS.index(own)] if own in LAYERS else LAYERS
        for name in includes(path):
            # The simulated driver puts its own primitives in place of CUDA's.
            allowed = ["skerry.h", "sim_primitives.h", own, *below]
            assert name.split("/")[0] in allowed, f"{path} includes {name}"


@pytest.mark.parametrize("folder", ["cli", "python", "compat", "examples"])
def test_users_of_the_library_include_only_its_public_header(folder):
    for path in sources(folder):
        for name in includes(path):
            is_own = (path.parent / name).exists() or (ROOT / folder / name).exists()
            is_own |= name.startswith("formats/")
            assert name == "skerry.h" or (is_own and ".." not in name), f"{path} includes {name}"


@pytest.mark.parametrize("folder", ["src", "cli", "python", "compat", "examples", "tests", "bench"])
def test_files_open_with_their_job(folder):
    for path in sources(folder, (".c", ".h", ".cu", ".cuh", ".py")):
        assert path.read_text().startswith(("//", "/*", '"""')), path
