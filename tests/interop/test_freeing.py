"""A DeviceArray's memory goes back in stream order, and leaves other libraries' captures alone."""

import subprocess
import sys
import time

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal

PROGRAM = """
import ctypes, time, types, skerry
driver, blocking = ctypes.CDLL("libcuda.so.1"), {blocking}
driver.skerry_sim_end_capture.restype = ctypes.c_bool
skerry.label([1], device="cuda")
address = skerry._native.create_memory(1, 0, 4)
ctypes.memset(address, 1, 4)  # the simulated GPU's memory is the host's
interface = dict(shape=(4,), typestr="|u1", data=(address, False), version=3)
before = driver.skerry_sim_live_allocations()
driver.skerry_sim_begin_capture(False)
result = skerry.label(types.SimpleNamespace(__cuda_array_interface__=interface))
time.sleep(0.1)
print(driver.skerry_sim_end_capture())
driver.skerry_sim_begin_capture(blocking)
del result
time.sleep(0.2)
print(driver.skerry_sim_end_capture())
print(any(time.sleep(0.01) or driver.skerry_sim_live_allocations() == before for _ in range(3000)))
"""


@pytest.mark.parametrize("blocking", [False, True])
def test_freeing_leaves_a_simulated_capture_alone(simulated, blocking):
    command = [sys.executable, "-c", PROGRAM.format(blocking=blocking)]
    done = subprocess.run(command, env=simulated, capture_output=True, text=True, timeout=100)
    if "no GPU kernels" in done.stderr:
        pytest.skip("needs a build with kernels")
    assert done.stdout.split() == ["True"] * 3, done.stderr


class Foreign:
    def __init__(self, inner):
        self.inner, self.__cuda_array_interface__ = inner, inner.__cuda_array_interface__


@pytest.mark.parametrize("non_blocking", [False, True])
def test_freeing_leaves_cupys_capture_alone(cupy, non_blocking):
    total, stream = cupy.zeros(4), cupy.cuda.Stream(non_blocking=non_blocking)
    total += 1
    result = skerry.label(Foreign(cupy.ones((64, 64), bool)))
    cupy.cuda.Device().synchronize()
    with stream:
        stream.begin_capture(cupy.cuda.runtime.streamCaptureModeGlobal)
        del result
        time.sleep(0.2)
        total += 1
        stream.end_capture().launch(stream)
        assert total.get().tolist() == [2] * 4


def test_a_reader_on_the_default_stream_finishes_before_the_memory_is_reused(cupy, torch):
    images = [Foreign(cupy.full((512, 512), value, np.uint8)) for value in (1, 0)]
    other = cupy.cuda.Stream(non_blocking=True)
    labels = torch.from_dlpack(skerry.label(images[0], stream=other).labels)
    copy = labels.clone()
    torch.cuda._sleep(600_000_000)
    copy.copy_(labels)
    del labels
    time.sleep(0.05)
    for _ in range(4):
        skerry.label(images[1], stream=other)
    assert_array_equal(copy.cpu(), 1)
