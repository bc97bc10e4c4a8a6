"""A host image that exceeds a GPU's free memory streams through it."""

import os
import subprocess
import sys

import numpy as np
import pytest
import skerry


def assert_same_on(device, shape):
    cells = np.random.default_rng(0).random([n // 4 for n in shape], np.float32) < 0.1
    volume = np.kron(cells, np.ones((4,) * len(shape), np.uint8))
    options = {"measure": True, "min_size": 65, "wrap": 0}
    got, expected = (skerry.label(volume, device=name, **options) for name in (device, "cpu"))
    assert got.count == expected.count > 1
    assert np.array_equal(got.labels, expected.labels)
    assert all(np.array_equal(got.table[name], expected.table[name]) for name in expected.table)


def test_on_a_small_simulated_gpu(simulated):
    environment = {**simulated, "SKERRY_SIM": "gpus=1 free=4e6"}
    done = subprocess.run([sys.executable, __file__], env=environment, capture_output=True)
    if b"no GPU kernels" in done.stderr:
        pytest.skip("needs a build with kernels")
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.skipif(not os.environ.get("SKERRY_LARGE_TESTS"), reason="fills the GPU's memory")
@pytest.mark.parametrize("device", ["cuda:0", "cuda:0,cuda:0"])
def test_on_a_gpu_that_is_nearly_full(cupy, device):
    cupy.get_default_memory_pool().free_all_blocks()
    hog = cupy.cuda.runtime.malloc(max(cupy.cuda.runtime.memGetInfo()[0] - 2**29, 1))
    try:
        assert_same_on(device, (512, 1024, 1024))
    finally:
        cupy.cuda.runtime.free(hog)


if __name__ == "__main__":
    assert_same_on("cuda", (64, 64, 128))
