"""What the Python functions take, return and refuse."""

import doctest
import gc
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal

IMAGE = np.array([[1, 1, 0], [0, 0, 2], [1, 0, 2]], np.uint8)
LABELS = np.array([[1, 1, 0], [0, 0, 2], [3, 0, 2]])


def test_docstring_examples():
    results = doctest.testmod(skerry._label)
    assert results.attempted and not results.failed


def test_result_unpacks_and_has_attributes():
    result = skerry.label(IMAGE)
    labels, count = result
    assert result.labels is labels and result.table is None
    assert type(count) is int and count == result.count == 3
    assert skerry.label(IMAGE, measure=True).table["value"].tolist() == [1, 2, 1]


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefd", ">i4", ">f8"])
def test_numpy_types_are_told_apart(dtype):
    """Signs and sizes matter to a threshold, however the array came by its type."""
    image = np.array([[-1, 0, 3], [0, 0, 0], [1, 0, 2]]).astype(dtype)
    expected = skerry.label(image > 1.5).labels
    for array in (image, pickle.loads(pickle.dumps(image))):
        assert_array_equal(skerry.label(array, threshold=1.5).labels, expected)
        labels, counts = skerry.label([array, array.T], threshold=1.5)
        assert_array_equal(labels[0], expected)
        assert counts.dtype == np.int64 and counts.tolist() == [expected.max()] * 2


def test_calls_keep_no_references():
    image, out = IMAGE.copy(), np.empty(IMAGE.shape, np.int32)
    before = sys.getrefcount(image), sys.getrefcount(out)
    skerry.label(image, out=out)
    skerry.label([image, memoryview(image)])
    with pytest.raises(ValueError, match="connectivity"):
        skerry.label(image, out=out, connectivity=5)
    with pytest.raises(TypeError, match="first image"):
        skerry.label([image, out])
    assert (sys.getrefcount(image), sys.getrefcount(out)) == before
    labels, counts = skerry.label([image])
    assert sys.getrefcount(labels) == sys.getrefcount(counts) == sys.getrefcount(out)


def test_results_are_the_kind_that_went_in(place):
    image = place.put(IMAGE)
    result = skerry.label(image, measure=True, **place.options)
    arrays = [result.labels, *result.table.values(), skerry.clean(image), skerry.compress(image)[0]]
    assert {type(array) for array in arrays} == {type(image)}
    assert int(result.count) == 3


@pytest.mark.parametrize("dtype", ["uint16", np.uint32, np.dtype("int64")])
def test_label_types(place, dtype):
    labels, _ = place.label(IMAGE, dtype=dtype)
    assert labels.dtype == dtype
    assert_array_equal(labels, LABELS)


def test_views_are_used_where_they_are(place):
    out = place.put(np.full((3, 6), -1, np.int32))
    view = out[:, ::2]
    assert skerry.label(place.put(IMAGE.T.copy()).T, out=view, **place.options).labels is view
    assert_array_equal(place.get(out)[:, ::2], LABELS)
    assert_array_equal(place.get(out)[:, 1::2], -1)


def test_leading_axes_are_a_batch(place):
    batch = np.stack([IMAGE, IMAGE > 1, IMAGE * 0])[:, None]
    labels, counts = place.label(batch, ndim=2)
    assert counts.tolist() == [[3], [1], [0]]
    assert_array_equal(labels[0, 0], LABELS)
    table = place.measure(batch, ndim=2)
    assert (table["image"].tolist(), table["label"].tolist()) == ([0, 0, 0, 1], [1, 2, 3, 1])


def test_a_list_is_a_batch(place):
    images = [place.put(image) for image in (IMAGE, IMAGE[:0], IMAGE[:1])]
    labels, counts = skerry.label(images, **place.options)
    assert [tuple(array.shape) for array in labels] == [(3, 3), (0, 3), (1, 3)]
    assert place.get(counts).tolist() == [3, 0, 1]


def test_empty_inputs(place):
    assert place.label(IMAGE[:0])[1] == 0
    assert place.clean(IMAGE[:0], fill_holes=True).shape == (0, 3)
    table = place.measure(IMAGE[:0], moments=True)
    assert list(table) == list(place.measure(IMAGE, moments=True))
    assert all(column.shape == (0,) for column in table.values())
    assert skerry.label([])[0] == []


def test_unusual_numpy_arrays():
    assert_array_equal(skerry.label(IMAGE.astype(">u2"))[0], LABELS)
    assert skerry.label(np.broadcast_to(np.uint8(1), (70, 70))).count == 1
    assert skerry.label(np.array([1, 255], np.uint8).view(bool)).count == 1
    assert skerry.label([np.nan, 1, -0.0, 0.0, 2, 2], binary=False, background="none").count == 3
    assert (
        skerry.label(np.array([2**64 - 1, 2**64 - 2], np.uint64), background=2**64 - 1).count == 1
    )
    assert skerry.label([1, 0, 1], wrap=(-1,)).count == 1
    assert skerry.compress(np.arange(16).reshape(2, 2, 2, 2) * 9).labels[1, 1, 1, 1] == 15


def test_compress_in_place(place):
    labels = place.put(np.array([[70, 0], [-5, 70]], np.int32))
    assert int(skerry.compress(labels, out=labels, **place.options).count) == 2
    assert place.get(labels).tolist() == [[1, 0], [2, 1]]


@pytest.mark.parametrize(
    ("error", "words", "arguments"),
    [
        (ValueError, "threshold", {"image": IMAGE / 2}),
        (ValueError, "ndim", {"image": np.zeros((2, 2, 2, 2), bool)}),
        (ValueError, "does not fit", {"connectivity": 6}),
        (ValueError, "connectivity", {"connectivity": 0}),
        (ValueError, "out is read-only", {"out": np.broadcast_to(LABELS, (3, 3))}),
        (ValueError, "out does not have the shape", {"out": LABELS[:2]}),
        (ValueError, "overlaps", {"image": LABELS, "out": LABELS}),
        (
            ValueError,
            "intensity does not have the shape",
            {"measure": True, "intensity": IMAGE[:2]},
        ),
        (ValueError, "spacing", {"measure": True, "spacing": (1, 2, 3)}),
        (ValueError, "measure=True", {"moments": True}),
        (ValueError, "stream", {"stream": 1}),
        (ValueError, "tpu", {"device": "tpu"}),
        (TypeError, "image has the unsupported type", {"image": IMAGE * 1j}),
        (TypeError, "masked", {"image": np.ma.masked_equal(IMAGE, 2)}),
        (TypeError, "dtype", {"dtype": "uint8"}),
        (TypeError, "but out is", {"dtype": "uint16", "out": LABELS.copy()}),
        (TypeError, "out must be", {"out": [[0] * 3] * 3}),
        (TypeError, "threshold must be a number", {"threshold": "half"}),
        (TypeError, "conectivity", {"conectivity": 4}),
        (OverflowError, "uint16", {"image": np.arange(70_000), "dtype": "uint16"}),
        (skerry.DeviceError, "", {"device": "cuda:99"}),
    ],
)
def test_wrong_arguments_are_named(error, words, arguments):
    with pytest.raises(error, match=words or None):
        skerry.label(**{"image": IMAGE, **arguments})
    assert skerry.label(IMAGE).count == 3


def test_threads_run_at_once(place):
    images = [np.random.default_rng(seed).integers(0, 2, (300, 300)) for seed in range(8)]
    with ThreadPoolExecutor(4) as pool:
        for image, (labels, _) in zip(images, pool.map(place.label, images), strict=True):
            assert_array_equal(labels, skerry.label(image)[0])


def test_the_gil_is_released():
    """With no forced switches, another thread can only run while the call has let go."""
    image = np.random.default_rng(0).integers(0, 2, (1000, 1000), np.uint8)
    out, asked, answered = np.empty(image.shape, np.int32), threading.Event(), []
    other = threading.Thread(target=lambda: (asked.wait(), answered.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        asked.set()
        assert any(skerry.label(image, out=out) and answered for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_host_work_starts_nothing_else(simulated):
    script = """import sys, skerry
skerry.label([1, 0, 1])
assert not {"torch", "cupy"} & set(sys.modules) and "libcuda" not in open("/proc/self/maps").read()
"""
    subprocess.run([sys.executable, "-c", script], env=simulated, check=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda a: skerry.label([a, a], measure=True, intensity=[a, a], spacing=[1, 2.5]),
        lambda a: skerry.clean(a.astype(">u2"), wrap=[0], fill_holes=np.True_),
        lambda a: skerry.gemv([a / 2] * 2, [a[0] / 2] * 2, timeline=[], device="cpu"),
        lambda a: skerry.run_tasks([skerry.Task(id, reads=[[1.0]])], threads=1),
        lambda a: skerry.measure([a, a], intensity=[a, a * 1j]),
        lambda a: skerry.label(a, wrap=(True, False)),
    ],
)
def test_calls_leak_no_objects(call):
    def blocks_after(calls):
        for _ in range(calls):
            with suppress(TypeError):
                call(IMAGE)
        gc.collect()
        return sys.getallocatedblocks()

    before = blocks_after(300)
    assert blocks_after(1000) - before < 500


def test_flags_do_not_pass_for_axes():
    for flags in ((True, False), np.array([True, False]), True):
        with pytest.raises(TypeError, match="wrap"):
            skerry.label(IMAGE, wrap=flags)


def test_tensors_on_the_host():
    torch = pytest.importorskip("torch")
    image = torch.from_numpy(IMAGE.T.copy()).T
    result = skerry.label([image, image[:1]], measure=True, dtype=torch.int64, device=image.device)
    assert result.labels[0].dtype == torch.int64 and result.count.tolist() == [3, 1]
    assert_array_equal(result.labels[0], LABELS)
    assert torch.equal(result.table["num_pixels"], torch.tensor([2, 2, 1, 2]))
    assert skerry.label(image, threshold=torch.tensor([1.5])).count == 1
    assert skerry.gemv(image.double(), np.ones(3)).tolist() == [2, 2, 3]
    with pytest.raises(TypeError, match="dense"):
        skerry.label(image.to_sparse())
