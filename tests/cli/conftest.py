"""Runs the skerry program in a scratch folder."""

import json
import re
import subprocess

import numpy as np
import pytest


class Program:
    def __init__(self, path):
        self.path = path

    def __call__(self, *arguments, status=0, **options):
        command = [self.path, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, errors="surrogateescape", timeout=60, **options
        )
        assert done.returncode == status, done.stderr
        # Sanitizers exit with 1 too.
        assert not re.search("Sanitizer|runtime error", done.stderr), done.stderr
        return done

    def json(self, *arguments, **options):
        lines = self("label", "--json", *arguments, **options).stdout.split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def counts(self, *arguments, **options):
        return [line["count"] for line in self.json(*arguments, **options)]

    def array(self, *arguments, **options):
        self(*arguments, "-o", "result.npy", **options)
        return np.load("result.npy")

    def labels(self, *arguments, **options):
        return self.array("label", *arguments, **options)

    def error(self, *arguments, status=1, command="label", **options):
        """The one line that a failed command prints about the cause."""
        lines = self(command, *arguments, status=status, **options).stderr.split("\n")[:-1]
        assert len(lines) == status, lines  # wrong usage adds a pointer to the help
        return lines[0]


@pytest.fixture
def skerry(build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program(build / "skerry")


@pytest.fixture
def mask():
    """Blobs of many sizes, in a shape that no strip, tile or byte divides."""
    coarse = np.random.default_rng(1).random((19, 26)) < 0.3
    return np.kron(coarse, np.ones((2, 2), bool))[:37, :51]


@pytest.fixture
def surveyed():
    """A class with a hole, a speck, and no-data as 9: in the hole, alone, and along an edge."""
    values = np.zeros((20, 30), int)
    values[2:12, 2:12] = values[15, 5] = 1
    values[4:9, 4:9] = 0
    values[5, 5] = values[17, 12] = values[:, 25:] = 9
    return values


@pytest.fixture
def gpu(build, simulated):
    """An environment in which the program runs its kernels on the simulated driver."""
    if not any(build.glob("src/**/*.fatbin")):
        pytest.skip("this build has no GPU kernels")
    return simulated
