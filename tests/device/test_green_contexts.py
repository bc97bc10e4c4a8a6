"""Labelling in a green context that PyTorch has made."""

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal

MASK = np.random.default_rng(0).random((2048, 2048)) < 0.5


@pytest.fixture(scope="module")
def green(torch):
    contexts = pytest.importorskip("torch.cuda.green_contexts")
    torch.zeros(1, device="cuda")
    return contexts.GreenContext.create(num_sms=16, device_id=0)


def test_on_its_stream_and_in_a_graph(torch, green):
    mask, expected = torch.from_numpy(MASK).cuda(), skerry.label(MASK).labels
    stream, graph = green.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        assert_array_equal(skerry.label(mask).labels.cpu(), expected)
    with torch.cuda.graph(graph, stream=stream):
        labels = skerry.label(mask).labels
    graph.replay()
    assert_array_equal(labels.cpu(), expected)


def test_while_it_is_current(torch, green):
    source = torch.from_numpy(MASK).cuda()
    mask = torch.zeros_like(source)
    skerry.label(mask)
    green.set_context()
    try:
        torch.cuda._sleep(200_000_000)
        labels = skerry.label(mask.copy_(source)).labels.cpu()
    finally:
        green.pop_context()
    assert_array_equal(labels, skerry.label(MASK).labels)
