"""The Python calls. Each test gets a process of its own, because a process loads one driver."""

import json
import sys

import pytest

PRELUDE = """
import json, os, signal
from skerry import DeviceError, bandwidth, check, devices
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts ignoring it
def raised(call, **options):
    try:
        call(**options)
    except BaseException as error:
        return f"{type(error).__name__}: {error}"
"""


def rounded(row):
    """JSON has six digits."""
    return {k: float(f"{v:.6g}") if isinstance(v, float) else v for k, v in row.items()}


@pytest.fixture
def python(run):
    def evaluate(expression, machine=""):
        code = f"{PRELUDE}print(json.dumps({expression}))"
        return json.loads(run(["-c", code], machine, program=sys.executable).out)

    return evaluate


def test_the_rows_are_those_of_the_command(python, run):
    machine = "free=2e7 link=6"
    found, measured, checked, problems, ok = python(
        "[devices(), bandwidth(device=['cuda:1'], routes='within_device', size=4000),"
        " report := check(), report.problems, report.ok]",
        machine,
    )
    flags = "--device cuda:1 --routes within_device --size 4000"
    expected = run("check --json", machine, status=1).json
    assert rounded(found[1]) == run("devices --json", machine).json["devices"][1]
    (row,) = run(f"bandwidth --json {flags}", machine).json["transfers"]
    assert list(map(rounded, measured)) == [row]
    assert {"checks": checked, "problems": problems, "ok": ok} == expected


def test_several_sizes_and_progress(python):
    _, rows, steps = python(
        "[steps := [], bandwidth(device='cpu', size=(300, 20), "
        "progress=lambda *step: steps.append(step)), steps]"
    )
    assert [row["bytes"] for row in rows] == [300, 20]
    assert steps == [[1, 2], [2, 2]]


def test_errors_have_their_types(python):
    cases = {
        "bandwidth, size=-1": "ValueError",
        "bandwidth, size=[]": "ValueError",
        "bandwidth, size=range(1, 10**15)": "ValueError",
        "bandwidth, size=1.5": "TypeError",
        "bandwidth, size=2**60": "MemoryError",
        "bandwidth, routes='sideways'": "ValueError",
        "bandwidth, device='cuda:2'": "DeviceError",
        "check, device=0": "TypeError",
        "check, progress=lambda *_: 1 / 0": "ZeroDivisionError",
        "check, progress=lambda *_: os.kill(os.getpid(), signal.SIGINT)": "KeyboardInterrupt",
    }
    messages = python("[" + ",".join(f"raised({case})" for case in cases) + "]")
    assert [message.split(":")[0] for message in messages] == list(cases.values())


def test_no_gpu_is_a_problem_unless_one_is_named(python):
    problems, ok, message = python(
        "[devices().problems, check().ok, raised(bandwidth, device='cuda')]", "init_error=802"
    )
    assert "Fabric Manager" in problems[0]["cause"] and ok is False
    assert message.startswith("DeviceError") and "nvidia-fabricmanager" in message
