"""The GPUs that a build has machine code for."""

import re
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("processor", ["aarch64", "x86_64"])
def test_only_arm_builds_have_code_for_jetson_orin(tmp_path, processor):
    target = ["-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_SYSTEM_PROCESSOR={processor}"]
    command = ["cmake", "-S", Path(__file__).parents[2], "-B", tmp_path, "-DSKERRY_CLI=OFF"]
    found = re.search(
        r"GPU kernels: ([\d;]+)", subprocess.check_output(command + target, text=True)
    )
    if not found:
        pytest.skip("needs nvcc")
    assert ("87" in found[1].split(";")) == (processor == "aarch64")
