"""skerry deviceQuery and skerry bandwidthTest, against what scripts expect of NVIDIA's samples."""

import os
import re

import pytest


def without_figures(text):
    """All but the measured values and the last line, which is our own."""
    *lines, note = text.splitlines()
    assert note.startswith("NOTE: ")
    return [re.sub(r"\d+\.\d+", "#", line) for line in lines]


def test_the_h100_matches_its_record_byte_for_byte(run, recorded, build, tmp_path):
    (tmp_path / "deviceQuery").symlink_to(build / "skerry")
    outcome = run("", "h100", program="./deviceQuery", cwd=tmp_path)
    assert (outcome.out, outcome.err) == (recorded("deviceQuery-h100.txt"), "")


def test_the_2080_ti_pair_matches_its_record(run, recorded):
    # The record lost its spacing, and comes from Windows, which has a driver mode and no peers.
    def words(text):
        lines = re.sub("[“”]", '"', text).splitlines()[1:]
        return [line.split() for line in lines if line and not re.search("WDDM|> Peer", line)]

    ours = run("deviceQuery", "rtx2080ti").out
    assert words(ours) == words(recorded("deviceQuery-2x-rtx2080ti.txt"))


def test_the_gtx_260_gives_the_values_of_its_record(run, recorded):
    query, shmoo = recorded("gtx260-query-and-shmoo.txt").split("\n", 1)
    gpu = run("devices --json", "gtx260").json["devices"][1]
    values = [gpu["name"], *gpu["compute_capability"].split(".")]
    keys = (
        "memory_bytes multiprocessors cores constant_memory_bytes shared_bytes_per_block "
        "registers_per_block warp_size max_threads_per_block max_block max_grid max_pitch_bytes "
        "texture_alignment_bytes"
    )
    for key in keys.split():
        values += gpu[key] if isinstance(gpu[key], list) else [gpu[key]]
    assert re.findall(r'(?<=")G[^"]+|(?<=[:x] )\d+(?= )', query) == list(map(str, values))
    ours = run("deviceQuery", "gtx260").out
    assert re.search(r"\S+ GHz", query)[0] in ours
    assert "192 CUDA Cores" in ours and "Yes with 1 copy engine" in ours and "L2" not in ours

    plateaus = [float(rate) * 2**20 / 1e9 for rate in re.findall(r"62992384 (\S+)", shmoo)]
    table = run("bandwidthTest --memory=pageable", "gtx260").out
    assert list(map(float, re.findall(r"\t(\d+\.\d)\n", table))) == pytest.approx(
        plateaus, rel=0.03
    )


def test_each_ordered_pair_gets_a_peer_line_before_the_summary(run):
    line = "> Peer access from Simulated GPU (GPU{}) -> Simulated GPU (GPU{}) : {}\n"
    for machine, answer in [("peers=1", "Yes"), ("peers=0", "No")]:
        expected = line.format(0, 1, answer) + line.format(1, 0, answer) + "\ndeviceQuery, "
        assert expected in run("deviceQuery", machine).out


def test_only_drivers_before_13_get_the_multi_device_line(run):
    assert "MultiDevice" not in run("deviceQuery", "cuda=13000").out
    older = run("deviceQuery", "cuda=12080").out
    assert "Launch:            Yes\n  Supports MultiDevice Co-op Kernel Launch:      No\n" in older
    assert "CUDA Runtime Version = 12.8," in older


@pytest.mark.parametrize(
    ("flags", "name"),
    [("", "bandwidthTest-h100.txt"), ("--mode=shmoo --csv", "bandwidthTest-h100-shmoo-csv.txt")],
)
def test_bandwidth_output_has_the_recorded_form(run, recorded, flags, name):
    outcome = run(f"bandwidthTest {flags}", "h100")
    assert without_figures(outcome.out) == without_figures(recorded(name))
    assert outcome.err == "" and "error" not in outcome.out.lower()


def test_a_range_is_a_table_with_the_samples_tabs(run, build, tmp_path):
    (tmp_path / "bandwidthTest").symlink_to(build / "skerry")
    flags = "MODE=Range -start 8000 --end=13000 increment=2000 -DtoH device 1"
    assert run(flags, "down=4", program=tmp_path / "bandwidthTest").out.startswith(
        "[CUDA Bandwidth Test] - Starting...\nRunning on...\n\n"
        " Device 1: Simulated GPU\n Range Mode\n\n"
        " Device to Host Bandwidth, 1 Device(s)\n PINNED Memory Transfers\n"
        "   Transfer Size (Bytes)\tBandwidth(GB/s)\n"
        "   8000\t\t\t\t2.0\n   10000\t\t\t2.2\n   12000\t\t\t2.4\n\nResult = PASS\n\nNOTE: "
    )


@pytest.mark.parametrize(
    ("flags", "memory", "speed", "count"),
    [
        ("", "Pinned", 2, 1),
        ("--memory=pageable", "Paged", 1, 1),
        ("--wc", "Pinned-WriteCombined", 2, 1),
        ("device all", "Pinned", 4, 2),
        ("device all memory pageable", "Paged", 2, 2),
    ],
)
def test_csv_lines_have_the_samples_tags(run, flags, memory, speed, count):
    flags += " -csv --mode=range --start=2000000 --end=2000000 --increment=1"
    lines = run(f"bandwidthTest {flags}", "up=2 down=2 pageable=1 local=4").out.splitlines()
    assert [line for line in lines if line.startswith("bandwidthTest")] == [
        f"bandwidthTest-{tag}, Bandwidth = {rate:.1f} GB/s, Time = {0.002 / rate:.5f} s, "
        f"Size = 2000000 bytes, NumDevsUsed = {count}"
        for tag, rate in [(f"H2D-{memory}", speed), (f"D2H-{memory}", speed), ("D2D", 4 * count)]
    ]


def test_cputiming_does_not_use_the_gpus_clock(run):
    line = "bandwidthTest --htod --mode=range --start=100000 --end=100000 --increment=1"
    assert "\t0.0\n" in run(line, "up=1e-9").out
    assert "\t0.0\n" not in run(f"{line} --cputiming", "up=1e-9").out


@pytest.mark.parametrize("machine", ["free=5e9", None], ids=["simulated", "real"])
def test_sizes_past_32_bits_are_copied_and_printed_exactly(run, real_devices, machine):
    host, *gpus = real_devices["devices"]
    if machine and not os.environ.get("SKERRY_LARGE_TESTS"):
        pytest.skip("this touches 9 GB of memory: set SKERRY_LARGE_TESTS=1")
    if not machine and not (gpus and gpus[0]["free_memory_bytes"] > 6e9):
        pytest.skip("there is no GPU with 6 GB free")
    if host["free_memory_bytes"] < 12e9:
        pytest.skip("this needs 12 GB of free memory")
    sizes = [2**31, 2**32 + 1000]
    flags = f"--mode=range --start={sizes[0]} --end={sizes[1]} --increment={sizes[1] - sizes[0]}"
    out = run(f"bandwidthTest --htod {flags}", machine).out
    assert re.findall(r"   (\d+)\t+[1-9]", out) == list(map(str, sizes))


@pytest.mark.parametrize("size", [2**31, 2**32 + 1000])
def test_sizes_past_32_bits_do_not_wrap_to_ones_that_fit(run, size):
    flags = f"--mode=range --start={size} --end={size} --increment=1"
    assert f"{size} bytes is too large" in run(f"bandwidthTest {flags}", status=1).err
    assert (
        f"{size} bytes is too large" in run(f"bandwidth --device cuda --size {size}", status=2).err
    )


def test_damaged_data_fails_and_gives_no_figure(run):
    flags = "--device=1 --dtod --mode=range --start=999 --end=999 --increment=1"
    outcome = run(f"bandwidthTest {flags}", "flip_from=1 flip_at=5", status=1)
    assert "Result = FAIL" in outcome.out and "GB/s" not in outcome.out
    assert "offset 5" in outcome.err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("deviceQuery --device=1", "no flags"),
        ("bandwidthTest --device=2", "no device '2'"),
        ("bandwidthTest --device=-1", "no device '-1'"),
        ("bandwidthTest --device", "needs a value"),
        ("bandwidthTest --fast", "unknown flag"),
        ("bandwidthTest --csv=no", "unknown flag"),
        ("bandwidthTest --mode=slow", "shmoo"),
        ("bandwidthTest --memory=managed", "pageable"),
        ("bandwidthTest mode=range start=1 end=9", "--increment"),
        ("bandwidthTest mode=range start=-1 end=9 increment=1", "--start"),
        ("bandwidthTest mode=range start=9 end=1 increment=1", "greater"),
        ("bandwidthTest mode=range start=1 end=9000000000 increment=1", "100000 sizes"),
        ("bandwidthTest mode=range start=2000000000 end=2000000000 increment=1", "too large"),
    ],
)
def test_wrong_usage_fails_as_the_samples_do(run, line, words):
    outcome = run(line, status=1)
    assert outcome.out.endswith("Result = FAIL\n") and "GB/s" not in outcome.out
    assert words in outcome.err


@pytest.mark.parametrize("name", ["deviceQuery", "bandwidthTest"])
def test_help_needs_no_driver(run, name):
    assert f"Usage: skerry {name}" in run(f"{name} --help", "init_error=100").out
