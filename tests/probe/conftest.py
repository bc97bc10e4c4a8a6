"""Running the skerry program on a described machine. tests/sim/machine.h lists the words."""

import json
import os
import subprocess

import pytest


class Outcome:
    def __init__(self, process):
        self.status, self.out, self.err = process.returncode, process.stdout, process.stderr

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture(scope="session")
def run(build, simulated):
    """Runs a command line on the simulated `machine`, or on the real one if that is None."""

    def run(line, machine="", status=0, program=build / "skerry", env=(), **options):
        base = {**simulated, "SKERRY_SIM": machine or ""}
        if machine is None:
            base = dict(os.environ)
        else:
            base.pop("CUDA_VISIBLE_DEVICES", None)
        words = line.split() if isinstance(line, str) else line
        process = subprocess.run(
            [program, *words], env=base | dict(env), capture_output=True, text=True, **options
        )
        assert status in (None, process.returncode), process.stdout + process.stderr
        return Outcome(process)

    return run


@pytest.fixture(scope="session")
def real_devices(run):
    return run("devices --json", None).json


@pytest.fixture(scope="session")
def recorded(data):
    """Reads a recorded output of NVIDIA's samples."""
    folder = data.parent / "compat"
    if not folder.is_dir():
        pytest.skip("there are no recorded outputs beside SKERRY_DATA")
    return lambda name: (folder / name).read_text()


@pytest.fixture(scope="session")
def kernels(run):
    rows = run("check --json", "gpus=1 free=1e5").json["checks"]
    if "no GPU kernels" in (rows[1]["cause"] or ""):
        pytest.skip("this build has no kernels")
