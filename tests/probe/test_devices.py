"""skerry devices, and the diagnosis of a driver that does not start."""

import os
import re
from pathlib import Path

import pytest


def gpus(run, machine, **options):
    return run("devices --json", machine, **options).json["devices"][1:]


def test_the_host_comes_first_and_then_every_gpu(run):
    report = run("devices --json", "h100 gpus=8").json
    assert list(report) == ["devices", "problems"]
    assert report["problems"] == []
    host, *cards = report["devices"]
    assert host["id"] == "cpu" and host["name"]
    assert 1 <= host["cores"] <= len(os.sched_getaffinity(0))
    assert 0 < host["free_memory_bytes"] <= host["memory_bytes"]
    assert [card["id"] for card in cards] == [f"cuda:{n}" for n in range(8)]
    assert [card["numa_node"] for card in cards] == [0] * 4 + [1] * 4
    assert len({card["uuid"] for card in cards}) == 8
    expected = {
        "name": "NVIDIA H100 80GB HBM3",
        "memory_bytes": 85017493504,
        "free_memory_bytes": 2**30,
        "memory_peak_gb_per_s": 3352.32,
        "pcie_generation": 1,
        "pcie_max_generation": 5,
        "pcie_peak_gb_per_s": pytest.approx(63, abs=0.1),
        "nvlinks_active": 18,
        "peers": [0, 1, 3, 4, 5, 6, 7],
        "max_block": [1024, 1024, 64],
        "ecc": True,
    }
    assert {key: cards[2][key] for key in expected} == expected


def test_the_summary_is_short_and_all_has_every_field(run):
    summary = run("devices", "h100 gpus=2").out
    assert len(summary.splitlines()) < 30
    for words in ["79.2 GiB", "PCIe 5 x16 (now 1 x16)", "18 of 18 links", "cuda:1       yes"]:
        assert words in summary
    everything = run("devices --all", "h100").out
    assert [key for key in gpus(run, "h100")[0] if f"  {key} " not in everything] == []


def test_the_manual_names_every_field(run):
    manual = (Path(__file__).parents[2] / "docs" / "gpu-checks.md").read_text()
    rows = run("devices --json").json["devices"]
    rows += run("bandwidth --json --size 8 --routes latency").json["transfers"]
    failed = run("check --json", "init_error=802", status=1).json
    keys = {key for row in rows + failed["checks"] + failed["problems"] for key in row}
    assert [key for key in keys if f"`{key}`" not in manual] == []


@pytest.mark.parametrize(
    ("capability", "machine", "cores"),
    [
        ((2, 1), "", 48),
        ((3, 5), "", 192),
        ((6, 0), "", 64),
        ((8, 0), "", 64),
        ((8, 6), "cores=1", 128),
        ((12, 1), "", 128),
        ((14, 2), "cores=2560", 256),
        ((14, 2), "", None),
        ((14, 2), "cores=2560 mig=1", None),
    ],
)
def test_cores_come_from_the_table_then_from_nvml(run, capability, machine, cores):
    machine += " 16=10 75={} 76={}".format(*capability)
    card = gpus(run, machine)[0]
    assert (card["cores_per_multiprocessor"], card["cores"]) == (cores, cores and 10 * cores)
    if cores is None:
        assert "unknown cores" in run("devices", machine).out
        assert "unknown CUDA Cores" in run("deviceQuery", machine).out


def test_a_memory_clock_and_bus_of_zero_give_an_unknown_peak(run):
    machine = "gpus=1 free=2e7 36=0 37=0"
    assert gpus(run, machine)[0]["memory_peak_gb_per_s"] is None
    (row,) = run("bandwidth --json --routes within_device", machine).json["transfers"]
    assert row["gb_per_s"] > 0 and row["share_of_peak"] is None
    for line in ["devices", "devices --all", "bandwidth --routes within_device", "check"]:
        assert not re.search(r"\b(nan|inf)\b|FAIL", run(line, machine).out)


@pytest.mark.parametrize("machine", ["nvml=0", "nvml=2"])
def test_nvml_is_optional(run, machine):
    card = gpus(run, machine)[0]
    assert card["pcie_peak_gb_per_s"] is None
    assert card["free_memory_bytes"] == 2**30


def test_nvml_finds_a_mig_instance_by_its_address(run):
    first, second = gpus(run, "mig=1 lanes=8")
    assert second["mig"] and second["uuid"].startswith("MIG-")
    assert (first["pcie_width"], second["pcie_width"]) == (16, 8)


def test_a_gpu_that_cannot_be_read_does_not_hide_the_others(run):
    report = run("devices --json", "fail_call=3").json
    assert [device["id"] for device in report["devices"]] == ["cpu", "cuda:1"]
    assert report["problems"][0]["device"] == "cuda:0"


@pytest.mark.parametrize(
    ("code", "env", "cause", "fix"),
    [
        (3, {}, "forked", "spawn"),
        (34, {}, "/sim/libcuda.so.1 is the toolkit's stub", "LD_LIBRARY_PATH"),
        (100, {}, "sees no GPU", "--gpus all"),
        (100, {"CUDA_VISIBLE_DEVICES": "7"}, "CUDA_VISIBLE_DEVICES is '7'", "Unset"),
        (100, {"WSL_DISTRO_NAME": "Debian"}, "inside WSL", "Remove the Linux driver"),
        (802, {}, "Fabric Manager", "nvidia-fabricmanager"),
        (803, {}, "kernel module", "Reboot"),
        (804, {}, "forward-compatibility", "cuda-compat"),
        (999, {}, "nvidia_uvm", "modprobe"),
        (304, {}, "did not start", "dmesg"),
    ],
)
def test_a_driver_that_does_not_start_is_explained(run, code, env, cause, fix):
    machine = f"init_error={code}"
    report = run("devices --json", machine, env=env).json
    assert [device["id"] for device in report["devices"]] == ["cpu"]
    (problem,) = report["problems"]
    assert problem["code"] == code and cause in problem["cause"] and fix in problem["fix"]
    for line, status in [("devices", 0), ("check", 1), ("bandwidth --device cuda", 2)]:
        outcome = run(line, machine, status, env=env)
        assert cause in outcome.out + outcome.err and fix in outcome.out + outcome.err
    for line in ["deviceQuery", "bandwidthTest"]:
        outcome = run(line, machine, 1, env=env)
        text = problem["code_text"]
        assert outcome.out.endswith(f"returned {code}\n-> {text}\nResult = FAIL\n")
        assert cause in outcome.err


def test_a_missing_driver_says_what_was_looked_for(run, real_devices):
    if [problem["code"] for problem in real_devices["problems"]] != [35]:
        pytest.skip("this machine has a driver")
    assert "libcuda.so.1" in real_devices["problems"][0]["cause"]
    assert "Install the NVIDIA driver" in run("devices", None).err
    assert run("check --json", None, 1).json["ok"] is False
    assert "cudaGetDeviceCount returned 35\n" in run("deviceQuery", None, 1).out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("devices --verbose", "unknown option"),
        ("devices extra", "unexpected"),
        ("check --device cuda:2", "no cuda:2"),
        ("check --device cpu", "only GPUs"),
        ("bandwidth --device cuda:2", "no cuda:2"),
        ("bandwidth --device 1", "cuda:N"),
        ("bandwidth --size -1", "positive"),
        ("bandwidth --size 0", "positive"),
        ("bandwidth --size 1.5", "positive"),
        ("bandwidth --size 4XB", "positive"),
        ("bandwidth --size 99999999999999999999", "positive"),
        ("bandwidth --device cuda --size 2GiB", "too large"),
        ("bandwidth --device cpu --size 900TB", "too large"),
        ("bandwidth --routes sideways", "host_to_device"),
        ("bandwidth --memory managed", "pinned"),
        ("bandwidth --device cuda:0 --routes between_devices", "none of the routes"),
        ("bandwidth --json --csv", "one of"),
        ("bandwidth --plot notes.txt", ".svg"),
        ("bandwidth --plot missing/plot.svg", "cannot write"),
    ],
)
def test_wrong_usage_is_refused(run, line, words, tmp_path):
    outcome = run(line, status=2, cwd=tmp_path)
    assert words in outcome.err and outcome.out == ""
