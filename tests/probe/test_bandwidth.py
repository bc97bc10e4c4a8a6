"""skerry bandwidth. The simulator's virtual clock makes each speed one that the test chose."""

import csv
import io
import os
import pty
import select
import subprocess
from xml.etree import ElementTree

import pytest


def near(value):
    return pytest.approx(value, rel=0.03)


def transfers(run, flags, machine="", **options):
    return run(f"bandwidth --json {flags}", machine, **options).json["transfers"]


def test_every_route_is_measured_and_verified(run):
    rows = transfers(run, "--size 4MB", "up=24 down=26 pageable=9 local=100")
    assert all(row["verified"] and row["seconds"] > 0 and row["spread"] >= 0 for row in rows)
    speeds = {
        (row["device"], row["route"], row["memory"] or row["peer"]): row["gb_per_s"]
        for row in rows
        if row["test"] == "bandwidth"
    }
    assert speeds.pop(("cpu", "within_host", "pageable")) > 0
    expected = {}
    for device, count in [("cuda:0", 1), ("cuda:1", 1), ("cuda:0,cuda:1", 2)]:
        expected[device, "both_ways", "pinned"] = near(count * 48)
        expected[device, "within_device", None] = near(count * 100)
        for route, speed in [("host_to_device", 24), ("device_to_host", 26)]:
            expected[device, route, "pinned"] = near(count * speed)
            if count == 1:
                expected[device, route, "write_combined"] = near(speed)
                expected[device, route, "pageable"] = near(9)
    expected["cuda:0", "between_devices", "cuda:1"] = near(24)
    expected["cuda:1", "between_devices", "cuda:0"] = near(24)
    assert speeds == expected
    assert sum(row["test"] == "latency" for row in rows) == 4


def test_the_share_of_the_peak_is_given(run):
    flags = "--size 4MB --routes host_to_device --memory pinned"
    good, poor, _ = transfers(run, flags, "link=6")
    assert good["peak_gb_per_s"] == poor["peak_gb_per_s"] == near(31.5)
    assert (good["share_of_peak"], poor["share_of_peak"]) == (near(26 / 31.5), near(6 / 31.5))


@pytest.mark.parametrize(
    ("machine", "pairs", "speed", "peak", "direct"),
    [("h100 gpus=8 nvlinks=1", 56, 21, 25, True), ("rtx2080ti", 2, 6, 15.75, False)],
)
def test_every_pair_is_measured_on_its_own_path(run, machine, pairs, speed, peak, direct):
    rows = transfers(run, "--size 2MB --routes between_devices", machine)
    assert len({(row["device"], row["peer"]) for row in rows}) == pairs
    for row in rows:
        assert (row["gb_per_s"], row["peak_gb_per_s"]) == (near(speed), near(peak))
        assert row["peer_access"] is direct


def test_gpus_behind_one_uplink_are_not_added_up(run):
    machine = "up=25 uplink=25"
    rows = transfers(run, "--size 4MB --routes host_to_device --memory pinned", machine)
    assert [(row["device"], row["gb_per_s"]) for row in rows] == [
        (device, near(25)) for device in ["cuda:0", "cuda:1", "cuda:0,cuda:1"]
    ]
    assert "\t25.0\n" in run("bandwidthTest --device=all --htod", machine).out


def test_the_cache_is_not_taken_for_memory(run):
    machine, flags = "gpus=1 free=1e8 local=100", "--routes within_device"
    (headline,) = transfers(run, flags, machine)
    assert headline["bytes"] == 2**24 and headline["gb_per_s"] == near(100)
    rows = transfers(run, f"{flags} --sweep", machine)
    assert (rows[0]["bytes"], rows[-1]["bytes"]) == (1000, 2**24)
    assert all(row["in_cache"] == (row["bytes"] <= 2**20) for row in rows)
    assert max(row["gb_per_s"] for row in rows) > 250
    chart = run(f"bandwidth {flags} --sweep", machine).out
    assert "Within device: 99.4 GB/s at 16 MiB\n" in chart
    assert "read plus its write" in chart and "fits in the cache" in chart
    assert [" *" in line for line in chart.splitlines() if "%" in line] == [
        row["in_cache"] for row in rows
    ]
    assert "#" * 30 in chart


def test_buffers_are_placed_near_the_gpu(run):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("this needs two processors")

    def speed(machine):
        flags = "--size 4MB --routes host_to_device --memory pinned"
        machine += f" gpus=1 near_cpu={cpus[-1]}"
        (row,) = transfers(
            run, flags, machine, preexec_fn=lambda: os.sched_setaffinity(0, cpus[:1])
        )
        return row["gb_per_s"]

    assert speed("") == near(26)
    assert speed("nvml=0") == near(13)  # nothing says where the GPU is


def test_a_damaged_copy_is_named_and_the_rest_finishes(run):
    machine = "gpus=3 flip_from=1 flip_at=654321"
    report = run("bandwidth --json --size 1MB --memory pinned", machine, status=1).json
    (damaged,) = [row for row in report["transfers"] if not row["verified"]]
    assert (damaged["device"], damaged["peer"], damaged["gb_per_s"]) == ("cuda:1", "cuda:2", None)
    assert len(report["transfers"]) == 29 and report["ok"] is False
    (problem,) = report["problems"]
    assert "from cuda:1 to cuda:2" in problem["cause"] and "offset 654321" in problem["cause"]
    outcome = run("bandwidth --size 1MB --routes between_devices", machine, status=1)
    assert outcome.out.count("FAILED") == 1 and "offset 654321" in outcome.err


@pytest.mark.parametrize("size", [1, 4097, 2**24 + 9])
def test_damage_to_the_last_byte_is_found(run, size):
    flags = f"--size {size} --routes between_devices"
    outcome = run(f"bandwidth {flags}", f"flip_from=0 flip_at={size - 1}", status=1)
    assert f"offset {size - 1}\n" in outcome.err


def test_a_gpu_that_is_taken_does_not_stop_the_others(run):
    report = run("bandwidth --json --size 8 --device cuda", "context_error=46", status=1).json
    assert {row["device"] for row in report["transfers"]} == {"cuda:0"}
    assert "exclusive" in report["problems"][0]["fix"]


def test_the_host_is_measured_when_there_is_no_gpu(run):
    outcome = run("bandwidth --size 1MB", "init_error=100")
    assert "Within host" in outcome.out and "no usable GPU" in outcome.err
    run("bandwidth --routes within_device", "init_error=100", status=1)


def test_a_name_stays_text_in_every_format(run, tmp_path):
    name = '=1+1,"<b>&\\'
    env = {"SKERRY_SIM_NAME": name + "\x1b\udcff"}
    flags = "--device cuda:0 --size 100kB --routes within_device"
    (row,) = transfers(run, flags, env=env)
    assert row["name"] == name + "??"
    (line,) = csv.DictReader(io.StringIO(run(f"bandwidth --csv {flags}", env=env).out))
    assert list(line) == list(row)
    assert (line["name"], line["bytes"], line["verified"]) == (f"'{name}??", "100000", "true")
    run(f"bandwidth {flags} --plot plot.svg", env=env, cwd=tmp_path)
    picture = ElementTree.parse(tmp_path / "plot.svg").getroot()
    assert f"cuda:0: {name}??" in picture.itertext()
    assert len(picture.findall(".//{*}circle")) == 7


def test_a_refused_run_keeps_an_earlier_plot(run, tmp_path):
    (tmp_path / "plot.svg").write_text("earlier")
    run("bandwidth --size 9TB --plot plot.svg", status=2, cwd=tmp_path)
    assert (tmp_path / "plot.svg").read_text() == "earlier"


def test_progress_goes_to_a_terminal_alone(run, build, simulated):
    line = "bandwidth --device cpu --sweep --size 5kB"
    assert run(line).err == ""
    reader, terminal = pty.openpty()
    command = [build / "skerry", *line.split()]
    subprocess.run(command, env=simulated, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = b""
    while b"Measuring: 2 of 3" not in shown and select.select([reader], [], [], 10)[0]:
        shown += os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert b"Measuring: 2 of 3" in shown
