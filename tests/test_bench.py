"""The benchmarks' driver checks, times and compares builds. Nothing here depends on a time."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).parents[1] / "bench"
TINY = "calls/measure/blobs-32"


def drive(build, *arguments):
    command = [sys.executable, BENCH / "run.py", "--build", build, "--rounds=2", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def cells(printed, case):
    (line,) = (line for line in printed.splitlines() if line.startswith(f"| {case} |"))
    return [cell.strip() for cell in line.split("|")[2:-1]]


def altered(build, folder, code):
    """A build whose package ends with `code`."""
    package = shutil.copytree(build / "python/skerry", folder / "python/skerry")
    with (package / "__init__.py").open("a") as file:
        file.write(code)
    return folder


def test_a_case_is_timed_beside_its_peer_and_another_build(build):
    done = drive(build, TINY, "tasks", "--against", build)
    assert done.returncode == 0, done.stdout + done.stderr
    ours, other, ratio, speed_up, peers, notes = cells(done.stdout, TINY)
    assert min(float(ours), float(other), float(speed_up)) > 0
    assert " to " in ratio and peers.startswith("OpenCV ") and not notes
    assert "Slower beyond noise" in done.stdout and "Not compared: 0" in done.stdout


def test_a_wrong_result_is_not_timed_and_a_crash_spares_later_suites(build, tmp_path):
    code = (
        "import os\nmeasure = lambda *_, **__: {'area': [1]}\nsum = lambda *_, **__: os._exit(1)\n"
    )
    sums, product = "sums/one-thread/2^10-float32", "shapes/gemv/4x4-float64-C"
    done = drive(altered(build, tmp_path, code), TINY, sums, product, "--no-peers")
    assert done.returncode == 1 and "Failed: 2" in done.stdout
    assert cells(done.stdout, TINY) == ["", "", "", "failed: ValueError('wrong result')"]
    assert float(cells(done.stdout, product)[0]) > 0


def test_a_build_that_writes_nothing_does_not_pass_on_the_other_ones_output(build, tmp_path):
    idle = altered(build, tmp_path, "label = lambda *_, out, **__: (out, 1)\n")
    case = "cpu/by-value/snake-2k"
    done = drive(build, case, "--against", idle)
    assert f"Not compared: 1\n- {case}" in done.stdout


def test_an_unknown_case_is_refused(build):
    done = drive(build, "calls/nothing")
    assert done.returncode == 1 and "no case matches 'calls/nothing'" in done.stderr


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(BENCH)
    return __import__


def test_noise_is_the_range_of_the_rounds_without_their_outliers(bench):
    ratio = bench("method").Ratio.of
    assert ratio([2, 4, 6, 8, 10], [2] * 5) == (3, 1, 5)
    assert ratio(list(range(1, 16)), [1] * 15) == (8, 4, 12)


def test_the_chart_shows_the_figures_of_the_docs(bench):
    assert bench("chart").draw() == (BENCH.parent / "docs/speed.svg").read_text()
