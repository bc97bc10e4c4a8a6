"""Arrays that come through a protocol, JAX's among them."""

import array
import gc
import multiprocessing
import time
import weakref

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal

IMAGE = np.random.default_rng(0).integers(0, 3, (40, 300), np.uint8)


class OnlyDLPack:
    def __init__(self, inner):
        self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__


class OnlyInterface:
    def __init__(self, inner, **changes):
        self.inner, self.__cuda_array_interface__ = inner, inner.__cuda_array_interface__ | changes


def test_buffers_and_dlpack_on_the_host():
    expected = skerry.label(IMAGE).labels
    assert_array_equal(skerry.label(OnlyDLPack(IMAGE)).labels, expected)
    assert_array_equal(skerry.label(memoryview(IMAGE)).labels, expected)
    out = array.array("i", [9] * 4)
    assert skerry.label(b"\5\0\5\6", out=out).labels is out
    assert out.tolist() == [1, 0, 2, 3]


@pytest.fixture(params=["cpu", "gpu"])
def jax_device(request):
    jax = pytest.importorskip("jax")
    if request.param == "gpu" and jax.default_backend() != "gpu":
        pytest.skip("JAX has no GPU")
    return jax, jax.devices(request.param)[0]


def test_jax_arrays_come_back(jax_device):
    jax, device = jax_device
    image = jax.device_put(IMAGE, device)
    result = skerry.label(image, measure=True, intensity=image.astype("bfloat16"))
    expected = skerry.label(IMAGE, measure=True, intensity=IMAGE)
    assert isinstance(result.labels, jax.Array) and result.labels.devices() == {device}
    assert_array_equal(result.labels, expected.labels)
    assert int(result.count) == expected.count
    for name, column in expected.table.items():
        assert np.allclose(result.table[name], column)
    cleaned = skerry.clean([image, image[:0]], threshold=0.5, min_size=9)
    assert_array_equal(cleaned[0], skerry.clean(IMAGE, threshold=0.5, min_size=9))
    assert_array_equal(skerry.compress(image * 7).labels, skerry.compress(IMAGE).labels)
    with pytest.raises(TypeError, match="out"):
        skerry.label(image, out=result.labels)
    with pytest.raises(TypeError, match="jit"):
        jax.jit(skerry.label)(image)


def test_jax_work_is_ordered_both_ways(jax_device):
    jax, device = jax_device
    side = 4096 if device.platform == "gpu" else 64

    @jax.jit
    def late_dots(ones):
        slow = jax.lax.fori_loop(0, 30, lambda _, matrix: matrix @ ones / side, ones)
        return (slow > 0.5) & (jax.numpy.indices(ones.shape) % 2 == 0).all(0)

    ones = jax.device_put(np.ones((side, side), np.float32), device)
    for _ in range(3):
        assert int(skerry.label(late_dots(ones)).labels.max()) == side * side // 4


@pytest.mark.parametrize("wrap", [OnlyDLPack, OnlyInterface])
def test_gpu_arrays_through_a_protocol(cupy, torch, wrap):
    image, expected = cupy.asarray(IMAGE.T).T, skerry.label(IMAGE, measure=True)
    result = skerry.label(wrap(image), measure=True)
    assert isinstance(result.labels, skerry.DeviceArray)
    assert_array_equal(cupy.asarray(result.labels).get(), expected.labels)
    assert_array_equal(torch.from_dlpack(result.table["area"]).cpu(), expected.table["area"])
    assert cupy.from_dlpack(skerry.compress(result.labels).count) == expected.count
    out = wrap(target := cupy.zeros(IMAGE.shape, np.int64))
    assert skerry.label(wrap(image), out=out).labels is out
    assert_array_equal(target.get(), expected.labels)
    with pytest.raises(ValueError, match="out is read-only"):
        skerry.label(wrap(image), out=OnlyInterface(target, data=(target.data.ptr, True)))


@pytest.mark.parametrize("wrap", [OnlyDLPack, OnlyInterface])
def test_inputs_outlive_the_work_and_no_more(cupy, torch, wrap):
    producer, ours, consumer = (cupy.cuda.Stream(non_blocking=True) for _ in range(3))
    source, image = cupy.asarray(IMAGE), cupy.zeros(IMAGE.shape, np.uint8)
    warm = cupy.from_dlpack(skerry.label(wrap(image)).labels).copy()
    cupy.cuda.Device().synchronize()
    gc.collect()  # so that the quick collection below reaches all that is new
    with producer, torch.cuda.stream(torch.cuda.ExternalStream(producer.ptr)):
        torch.cuda._sleep(400_000_000)
        image[:] = source
        given = wrap(image)
        labels = skerry.label(given, stream=ours).labels
    alive = weakref.ref(given)
    del given
    gc.collect(1)
    assert alive() and not ours.done
    with consumer:
        warm[:] = cupy.from_dlpack(labels)
        assert_array_equal(warm.get(), skerry.label(IMAGE).labels)
    assert any(time.sleep(0.01) or not alive() for _ in range(3000))


def count_components(seed):
    return skerry.label(np.random.default_rng(seed).integers(0, 2, (900, 900)), threads=3).count


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers():
    expected = [count_components(seed) for seed in range(4)]  # this process now has threads
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map(count_components, range(4)) == expected
