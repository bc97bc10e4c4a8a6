"""GPU arrays are labelled in stream order, without waiting."""

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal

BUSY_CYCLES = 400_000_000


def noise(side, seed=0):
    return np.random.default_rng(seed).integers(0, 2, (side, side), np.uint8)


@pytest.mark.parametrize("explicit", [False, True])
@pytest.mark.parametrize(("side", "images"), [(100, 1), (3000, 1), (50, 100)])
def test_work_follows_the_stream(torch, explicit, side, images):
    source = torch.from_numpy(noise(side)).cuda()
    image, stream = torch.zeros_like(source), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        skerry.label([image] * images)  # loads the kernels, and fills the allocator's cache
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(BUSY_CYCLES)
        image.copy_(source)
    with torch.cuda.stream(torch.cuda.current_stream() if explicit else stream):
        labels, _ = skerry.label([image] * images, stream=stream if explicit else None)
    assert not stream.query()
    stream.synchronize()
    assert_array_equal(labels[-1].cpu(), skerry.label(noise(side)).labels)


def test_cupy_streams(cupy):
    image = cupy.asarray(noise(500))
    cupy.cuda.Device().synchronize()
    stream = cupy.cuda.Stream(non_blocking=True)
    skerry.label(image, stream=stream.ptr)
    labels, count = skerry.label(image, stream=stream)
    stream.synchronize()
    assert count.shape == () and int(count) == skerry.label(noise(500)).count
    assert_array_equal(labels.get(), skerry.label(noise(500)).labels)


@pytest.mark.parametrize("side", [100, 3000])
def test_graphs_replay_label_and_clean(torch, side):
    image, graph = torch.from_numpy(noise(side)).cuda(), torch.cuda.CUDAGraph()

    def work(array):
        return (
            *skerry.label(array),
            skerry.clean(array, min_size=3, largest=5, fill_holes=True),
            skerry.label([array[i:40] for i in range(30)]).count,
        )

    work(image)
    with torch.cuda.graph(graph):
        results = work(image)
        with pytest.raises(ValueError, match="captured"):
            skerry.measure(image)
    for seed in (1, 2):
        image.copy_(torch.from_numpy(noise(side, seed)))
        graph.replay()
        for got, expected in zip(results, work(noise(side, seed)), strict=True):
            assert_array_equal(got.cpu(), expected)


def test_tensors_on_the_host_and_bfloat16(torch):
    probabilities = torch.linspace(0, 1, 300).bfloat16().requires_grad_()
    for image in probabilities, probabilities.cuda():
        labels, count = skerry.label(image, threshold=0.3)
        assert labels.device == image.device and int(count) == 1
        assert torch.equal(labels > 0, image > 0.3)
