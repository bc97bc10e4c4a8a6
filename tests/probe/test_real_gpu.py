"""The device commands on a real, healthy GPU."""

import re
import shutil

import pytest


@pytest.fixture
def gpu(real_devices):
    if len(real_devices["devices"]) < 2:
        pytest.skip("there is no GPU")
    return real_devices["devices"][1]


def test_the_facts_agree_with_nvidia_smi(run, gpu):
    if not shutil.which("nvidia-smi") or gpu["mig"]:
        pytest.skip("this needs nvidia-smi and a whole GPU")
    keys = {
        "name": "name",
        "driver_version": "driver_version",
        "compute_capability": "compute_cap",
        "pcie_max_generation": "pcie.link.gen.max",
        "pcie_max_width": "pcie.link.width.max",
    }
    flags = f"-i {gpu['uuid']} --format=csv,noheader --query-gpu={','.join(keys.values())}"
    theirs = run(flags, None, program="nvidia-smi").out.strip().split(", ")
    assert theirs == ["[N/A]" if gpu[key] is None else str(gpu[key]) for key in keys]


def test_device_query_matches_the_record_of_an_h100(run, gpu, recorded, real_devices):
    record = recorded("deviceQuery-h100.txt")
    if f'"{gpu["name"]}"' not in record or len(real_devices["devices"]) > 2:
        pytest.skip("the record is of one H100")

    def lasting(text):
        return re.sub(r".*(Starting|Version|PCI Domain|global memory).*", "", text)

    assert lasting(run("deviceQuery", None).out) == lasting(record)


def test_every_copy_is_verified(run, gpu):
    rows = run("bandwidth --json --device cuda --size 20000003", None).json["transfers"]
    assert len(rows) >= 10 and all(row["verified"] and row["seconds"] > 0 for row in rows)


def test_the_kernels_give_the_right_answers(run, gpu, kernels):
    rows = run("check --json --device cuda:0", None, status=None).json["checks"]
    assert [row["verdict"] for row in rows[:3]] == ["pass"] * 3
