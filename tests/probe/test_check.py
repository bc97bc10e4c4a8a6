"""skerry check, on machines with one fault each."""

import pytest

CHECKS = ["driver", "kernel", "memory", "link_speed", "memory_speed", "ecc", "throttling"]
SMALL = "gpus=1 free=2e7 "


def check(run, machine, status):
    report = run("check --json", SMALL + machine, status).json
    assert report["ok"] == (status == 0) == (not report["problems"])
    return report["checks"]


def test_eight_healthy_gpus_pass(run, kernels):
    rows = check(run, "gpus=8", 0)
    assert [(row["device"], row["check"], row["verdict"]) for row in rows] == [
        (f"cuda:{n}", name, "pass") for n in range(8) for name in CHECKS
    ]


def test_an_integrated_gpu_passes_and_has_no_rating(run, kernels):
    assert run("devices --json", "spark").json["devices"][1]["memory_peak_gb_per_s"] is None
    rows = check(run, "spark", 0)
    assert [row["verdict"] for row in rows] == ["pass"] * len(CHECKS)
    assert "no rating" in rows[CHECKS.index("memory_speed")]["detail"]


@pytest.mark.parametrize("model", ["vgpu", "mps"])
def test_a_share_of_a_gpu_passes(run, kernels, model):
    assert [row["verdict"] for row in check(run, model, 0)] == ["pass"] * len(CHECKS)


def test_a_link_that_is_slow_only_when_idle_passes(run):
    assert run("devices --json").json["devices"][1]["pcie_generation"] == 1
    link = check(run, "card_generation=5", 0)[3]
    assert link["verdict"] == "pass"
    assert "82% of PCIe 4 x16 (the card can do PCIe 5)" in link["detail"]


@pytest.mark.parametrize(
    ("machine", "name", "verdict", "cause", "fix"),
    [
        ("20=2", "driver", "fail", "Prohibited", "nvidia-smi -c 0"),
        ("context_error=46", "driver", "fail", "error 46", "exclusive"),
        ("context_error=2", "driver", "fail", "out of GPU memory", "Stop other programs"),
        ("bad_cell=100", "kernel", "fail", "wrong results", "overclocking"),
        ("cuda=11030", "kernel", "warn", "do not load", "Upgrade the driver"),
        ("bad_cell=1000003", "memory", "fail", "offset 1000000", "replace the card"),
        ("link=6", "link_speed", "fail", "only 19%", "lspci"),
        ("link=13 lanes=8", "link_speed", "fail", "PCIe 4 x8, not PCIe 4 x16", "Reseat"),
        ("link=18", "link_speed", "warn", "only 57%", "lspci"),
        ("link=6 busy=90", "link_speed", "warn", "90% busy", "idle"),
        ("flip_from=-1 flip_at=77", "link_speed", "fail", "offset 77", "riser"),
        ("free=1e5", "link_speed", "warn", "fill the link", "Free some"),
        ("nvml=0", "link_speed", "warn", "NVML", "libnvidia-ml"),
        ("86=1 link=6", "link_speed", "warn", "cannot be judged", "another machine"),
        ("local=200", "memory_speed", "fail", "only 21%", "clocks"),
        ("local=500", "memory_speed", "warn", "only 50%", "clocks"),
        ("local=200 mig=1", "memory_speed", "warn", "MIG", "whole card"),
        ("free=3e6", "memory_speed", "warn", "beyond the cache", "Free some"),
        ("uncorrected=1", "ecc", "fail", "could not correct", "Reboot"),
        ("repair_failed=1", "ecc", "fail", "remapped", "Replace"),
        ("repair_pending=1", "ecc", "warn", "retired", "Reboot"),
        ("repair_pending=1 75=7", "ecc", "warn", "retired", "Reboot"),
        ("corrected=5000", "ecc", "warn", "many errors", "Watch"),
        ("nvml=2", "ecc", "warn", "cannot be judged", "another machine"),
        ("slowdowns=0x48", "throttling", "fail", "overheating", "fans"),
        ("slowdowns=0x88", "throttling", "fail", "power brake", "cables"),
        ("slowdowns=0x08", "throttling", "fail", "heat or power", "cooling"),
        ("slowdowns=0x20", "throttling", "warn", "temperature", "airflow"),
        ("slowdowns=0x04", "throttling", "warn", "power limit", "POWER"),
    ],
)
def test_a_fault_gets_its_cause_and_fix(run, request, machine, name, verdict, cause, fix):
    if name in ("kernel", "memory"):
        request.getfixturevalue("kernels")
    rows = check(run, machine, int(verdict == "fail"))
    row = rows[CHECKS.index(name)]
    assert (row["check"], row["verdict"]) == (name, verdict)
    assert cause in row["cause"] and fix in row["fix"]


@pytest.mark.parametrize("machine", ["32=0", "corrected=3", "slowdowns=0x02"])
def test_what_is_normal_raises_no_alarm(run, machine):
    assert [row["verdict"] for row in check(run, machine, 0)[3:]] == ["pass"] * 4


def test_the_memory_test_leaves_room_for_others(run, kernels):
    assert check(run, "memory=2e7", 0)[2]["detail"].startswith("17 of 19 MiB")
    assert check(run, "memory=1e9", 0)[2]["detail"].startswith("5 of 954 MiB")


def test_one_bad_gpu_fails_the_machine_but_not_its_neighbour(run):
    machine = SMALL + "gpus=2 link=6"
    good, bad = run("check", machine, status=1).out.split("cuda:1")
    assert "FAIL" not in good
    assert "FAIL  link_speed" in bad and "Cause: " in bad and "Fix: " in bad
    assert "cuda:1" not in run("check --device cuda:0", machine).out
