"""The operations on distances in graphs, with JAX, and at sizes that fill a GPU."""

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal
from scipy import ndimage

CALLS = {
    "distance": lambda mask: skerry.distance(mask),
    "nearest": lambda mask: skerry.distance(mask, indices=True)[1],
    "expand": lambda mask: skerry.expand(mask, 3),
    "watershed": lambda mask: skerry.watershed(skerry.distance(mask, signed=True)),
    "split": lambda mask: skerry.label(mask, split=True, fill_holes=True).labels,
}


def blobs(shape, radius, seed=0):
    noise = np.random.default_rng(seed).random(shape, np.float32)
    smooth = ndimage.uniform_filter(ndimage.uniform_filter(noise, radius), radius)
    return (smooth > smooth.mean()).astype(np.uint8)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_a_graph_replays_on_new_input(torch, call):
    mask = torch.from_numpy(blobs((300, 500), 9)).cuda()
    call(mask)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = call(mask)
    for radius in (150, 3):
        other = blobs((300, 500), radius, 1)
        mask.copy_(torch.from_numpy(other))
        graph.replay()
        assert_array_equal(result.cpu().numpy(), call(other))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(("shape", "radius"), [((1500, 2001), 200), ((70, 150, 190), 11)])
def test_large_inputs_equal_the_hosts(cupy, call, shape, radius):
    mask = blobs(shape, radius)
    assert_array_equal(call(cupy.asarray(mask)).get(), call(mask))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_jax(call):
    jax, mask = pytest.importorskip("jax"), blobs((40, 70), 7)
    result = call(jax.numpy.asarray(mask))
    assert isinstance(result, jax.Array)
    assert_array_equal(result, call(mask))
