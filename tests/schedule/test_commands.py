"""skerry sum and skerry tasks, on simulated GPUs."""

import json
import math
import re
import subprocess

import numpy as np
import pytest


@pytest.fixture(scope="module")
def run(build, simulated):
    def run(line, machine="", status=0):
        process = subprocess.run(
            [build / "skerry", *line.split()],
            env={**simulated, "SKERRY_SIM": machine},
            capture_output=True,
            text=True,
        )
        if "no GPU kernels" in process.stderr:
            pytest.skip("this build has no kernels")
        assert process.returncode == status, process.stderr
        return process.stderr if status else process.stdout.splitlines()

    return run


@pytest.mark.parametrize("device", ["auto", "cuda", "cpu,cuda"])
def test_sum_prints_the_total_and_the_shares(run, tmp_path, device):
    values = np.asfortranarray(np.random.default_rng(1).normal(size=(300, 400)), ">f8")
    np.save(tmp_path / "a.npy", values)
    total, *shares = run(f"sum {tmp_path}/a.npy --device {device}", "gpus=3 lag=50")
    assert total == f"{math.fsum(values.flat):.17g}"
    percents = [re.fullmatch(r"c\S+ +([\d.]+)%  .* at [\d.]+ GB/s", line)[1] for line in shares]
    assert sum(map(float, percents)) == pytest.approx(100, abs=0.3)


def test_random_sums_depend_on_the_seed_alone(run):
    total = run("sum --random 300000 --device cpu")[0]
    assert float(total) == pytest.approx(150000, rel=0.01)
    assert run("sum --random 300000 --device cuda", "gpus=8")[0] == total
    assert run("sum --random 300000 --seed 2")[0] != total


@pytest.mark.parametrize(
    ("options", "place"), [("", "host"), ("--resident device --device cuda", "device")]
)
def test_tasks_prints_each_placement(run, tmp_path, options, place):
    lines = run(f"tasks --sizes 69,7,20 {options} --trace {tmp_path}/t.json", "h100")
    if place == "device":
        assert lines.pop(0) == 'GPU Device 0: "NVIDIA H100 80GB HBM3" with compute capability 9.0'
    assert lines[:4] == ["Executing tasks on host / device"] + [
        f"Task [{i}], thread [0] executing on {place} ({n})" for i, n in enumerate((69, 7, 20))
    ]
    assert lines[-2].startswith("Time: ")
    assert lines[-1] == "All Done!"
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    assert [event["args"]["task"] for event in events if event["ph"] == "X"] == [0, 1, 2]


def test_auto_computes_on_the_host_if_the_kernels_do_not_load(run):
    lines = run("tasks --sizes 50 --resident device", "cuda=11030")
    assert (lines[1], lines[-1]) == ("Task [0], thread [1] executing on host (50)", "All Done!")


def test_tasks_runs_40_by_default(run):
    orders = [int(n) for n in re.findall(r"on host \((\d+)\)", "\n".join(run("tasks")))]
    assert len(orders) == 40
    assert 64 <= min(orders) < max(orders) <= 999


@pytest.mark.parametrize(
    ("line", "machine", "status", "words"),
    [
        ("tasks --sizes 8 --device cuda", "gpus=1 flip_from=-1 flip_at=7", 1, "task 0 is wrong"),
        ("sum --random 9 --device cuda:2", "gpus=3 launch_error=719", 1, "cuda:2 failed"),
        ("sum --random 9 --device cuda:5", "", 1, "no cuda:5"),
        ("sum missing.npy", "", 1, "missing.npy"),
        ("sum", "", 2, "--random"),
        ("sum --random -1", "", 2, "'-1'"),
        ("sum --random 9 --device tpu", "", 2, "tpu"),
        ("tasks --sizes 5,,6", "", 2, "--sizes"),
        ("tasks --count 3 --sizes 5", "", 2, "--count"),
        ("tasks --resident moon", "", 2, "moon"),
    ],
)
def test_failures(run, line, machine, status, words):
    assert words in run(line, machine, status)


def test_a_trace_replaces_only_a_trace(run, tmp_path):
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", np.ones(3))
    assert "--trace takes" in run(f"sum --trace {tmp_path}/a.npy {tmp_path}/b.npy", status=2)
    assert np.load(tmp_path / "a.npy").sum() == 3
    for _ in range(2):
        assert run(f"sum --device cpu --trace {tmp_path}/trace {tmp_path}/b.npy")[0] == "3"
