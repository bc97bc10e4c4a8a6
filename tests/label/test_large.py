"""Inputs past 2^31 and 2^32 elements. SKERRY_LARGE_TESTS=1 runs them; they need 64 GB of memory."""

import os

import numpy as np
import pytest
import skerry

pytestmark = pytest.mark.skipif(
    not os.environ.get("SKERRY_LARGE_TESTS"), reason="SKERRY_LARGE_TESTS is not set"
)


@pytest.fixture(params=["numpy", "cupy"])
def xp(request):
    if request.param == "numpy":
        yield np
    else:
        yield request.getfixturevalue("cupy")
        request.getfixturevalue("cupy").get_default_memory_pool().free_all_blocks()


def test_batch_past_32_bit_indices(xp):
    batch = xp.zeros((5000, 768, 768), np.uint8)
    batch[:, 700:703, 255:258] = 1
    result = skerry.label(batch, ndim=2, measure=True)
    assert result.count.tolist() == [1] * 5000
    assert result.table["area"].tolist() == [9] * 5000
    assert (result.labels[:, 700:703, 255:258] == 1).all()
    assert xp.count_nonzero(result.labels) == 9 * 5000


def test_statistics_are_not_rounded(xp):
    volume = xp.zeros((512, 512, 512), np.uint8)
    volume[100:200, 100:200, 100:200] = 1
    table = skerry.measure(volume)
    assert table["area"].tolist() == [1_000_000]
    assert [table[f"centroid-{axis}"].tolist() for axis in range(3)] == [[149.5]] * 3


@pytest.mark.parametrize("binary", [False, True])
def test_volume_of_five_billion_voxels(xp, binary):
    volume = xp.ones((1250, 2000, 2000), np.uint8)
    volume[1200] = 0
    volume[1201:, :, 1000] = 0
    result = skerry.label(volume, binary=binary, measure=True)
    table = {name: column.tolist() for name, column in result.table.items()}
    assert table["num_pixels"] == [4_800_000_000, 49 * 2000 * 1000, 49 * 2000 * 999]
    assert table["centroid-0"] == [599.5, 1225, 1225]
    assert table["centroid-2"] == [999.5, 499.5, 1500]
    assert table["bbox-3"] == [1200, 1250, 1250]
    expected = xp.ones((2000, 2000), np.int32)
    for z, plane in enumerate(result.labels):
        if z == 1200:
            expected[:] = 0
        if z == 1201:
            expected[:, :1000], expected[:, 1001:] = 2, 3
        assert xp.array_equal(plane, expected)


def test_more_components_than_int32_holds(xp):
    line = xp.zeros(2**32 + 6, np.uint8)
    line[::2] = 1
    with pytest.raises(OverflowError, match="int64"):
        skerry.label(line, binary=True)
    labels, count = skerry.label(line, binary=True, dtype="uint32")
    assert int(count) == 2**31 + 3
    assert labels[-4:].tolist() == [2**31 + 2, 0, 2**31 + 3, 0]


def test_sums_past_64_bits(xp):
    length = 2**33
    table = skerry.measure(xp.broadcast_to(xp.ones(1, bool), (length,)), moments=True)
    assert table["centroid-0"].tolist() == [(length - 1) / 2]
    assert table["axis_major_length"].tolist() == [pytest.approx(length, rel=1e-12)]
