"""skerry.dask gives what skerry gives on the whole array, lazily and with little traffic."""

import doctest
import os
import runpy
import signal
import subprocess
import sys
import threading
import weakref
from pathlib import Path

import numpy as np
import pytest
import skerry

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")


@pytest.fixture(params=["numpy", "cupy"])
def xp(request):
    return request.getfixturevalue("cupy") if request.param == "cupy" else np


def to_host(array):
    return array.get() if hasattr(array, "get") else array


def random_chunks(rng, length):
    """Any lengths, with those of 0 and 1 among them."""
    if length <= 5 and rng.random() < 0.3:
        return (1,) * length
    cuts = np.sort(rng.integers(0, length + 1, rng.integers(0, 4)))
    return tuple(np.diff([0, *cuts, length]).tolist())


def random_call(rng):
    axes, leading = int(rng.integers(1, 4)), int(rng.choice([0, 0, 0, 1]))
    shape = (*rng.integers(1, 4, leading), *rng.integers(1, [0, 200, 24, 10][axes], axes))
    dtype = rng.choice(["bool", "uint8", "int16", "uint64", "float32"])
    image = (rng.integers(1, 4, shape) * (rng.random(shape) < rng.random())).astype(dtype)
    modes = [{"binary": False}, {"binary": True}, {"threshold": 0.5}, {"invert": True}]
    modes += [{"background": "none", "binary": False}, {"background": 1, "binary": False}]
    options = {"connectivity": int(rng.integers(1, axes + 1)), **modes[rng.integers(len(modes))]}
    options["wrap"] = [axis for axis in range(axes) if rng.random() < 0.3]
    options["ndim"] = axes if leading else None
    options["min_size"] = int(rng.choice([0, 0, 2, 6]))
    options["largest"] = rng.choice([None, None, 1, 3])
    return image, tuple(random_chunks(rng, length) for length in shape), options


def assert_same_table(got, expected):
    assert list(got) == list(expected)
    for name, column in expected.items():
        np.testing.assert_array_equal(got[name], column, err_msg=name, strict=True)


@pytest.mark.parametrize("seed", range(40))
def test_any_chunking_gives_the_whole_result(xp, seed):
    rng = np.random.default_rng(seed)
    image, chunks, options = random_call(rng)
    shades = rng.integers(-9, 99, image.shape)
    tabling = {"moments": True, "spacing": 0.5}
    lazy = da.from_array(xp.asarray(image), chunks=chunks, asarray=False)
    lazy_shades = da.from_array(xp.asarray(shades), chunks=7, asarray=False)

    result = skerry.dask.label(lazy, measure=True, intensity=lazy_shades, **tabling, **options)
    assert result.labels.chunks == lazy.chunks
    unconnected = skerry.dask.measure(lazy, connected=False, **options)
    labels, count, table, by_value = dask.compute(*result, result.table, unconnected)
    expected = skerry.label(image, measure=True, intensity=shades, **tabling, **options)
    assert isinstance(labels, xp.ndarray)
    np.testing.assert_array_equal(to_host(labels), expected.labels, strict=True)
    np.testing.assert_array_equal(count, expected.count)
    assert_same_table(table, expected.table)
    assert_same_table(by_value, skerry.measure(image, connected=False, **options))


@pytest.mark.parametrize("chunks", [1, 2, 3])
def test_links_through_corners_alone(xp, chunks):
    diagonal = np.zeros((6, 6, 6), bool)
    diagonal[range(6), range(6), range(5, -1, -1)] = True
    lazy = da.from_array(xp.asarray(diagonal), chunks=chunks, asarray=False)
    assert int(skerry.dask.label(lazy).count) == 1
    assert int(skerry.dask.label(lazy, connectivity=18).count) == 6


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 4, 4)])
def test_empty_arrays(shape):
    result = skerry.dask.label(da.zeros(shape, dtype="uint8", chunks=2), measure=True)
    labels, count, table = dask.compute(*result, result.table)
    assert (labels.shape, labels.dtype, count) == (shape, np.int32, 0)
    assert_same_table(table, skerry.measure(np.zeros(shape, "uint8")))


def test_the_docstrings():
    results = doctest.testmod(skerry.dask)
    assert results.attempted and not results.failed


def test_label_types_never_wrap():
    dots = da.from_array(np.arange(140_000) % 2, chunks=50_000)
    assert skerry.dask.label(dots, dtype="int64").labels.max().compute() == np.int64(70_000)
    with pytest.raises(OverflowError, match="70000 components"):
        skerry.dask.label(dots, dtype="uint16").labels.compute()


def never_computed(dtype="uint8"):
    return da.from_delayed(dask.delayed(pytest.fail)("computed"), (4, 4), dtype)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"connectivity": 6}, ValueError, "connectivity 6"),
        ({"dtype": "uint8"}, TypeError, "dtype must be"),
        ({"treshold": 1}, TypeError, "treshold"),
        ({"split": 0}, ValueError, "split needs the whole image"),
        ({"fill_holes": True}, ValueError, "fill_holes needs the whole image"),
        ({"measure": True, "spacing": (1, 2, 3)}, ValueError, "spacing"),
        ({"measure": True, "intensity": np.zeros((4, 5))}, ValueError, "shape"),
    ],
)
def test_wrong_options_fail_before_any_work(options, error, words):
    with pytest.raises(error, match=words):
        skerry.dask.label(never_computed(), **options)


def test_floats_and_unknown_chunks_are_explained():
    with pytest.raises(ValueError, match="pass threshold"):
        skerry.dask.measure(never_computed("float32"))
    line = da.arange(4, chunks=2)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        skerry.dask.label(line[line > 1])


def test_the_graph_grows_linearly():
    def tasks_a_chunk(side):
        image = da.ones((side,) * 3, dtype=bool, chunks=1)
        return len(skerry.dask.label(image).labels.__dask_graph__()) / image.npartitions

    assert tasks_a_chunk(4) <= tasks_a_chunk(12) + 0.1 < 8


@pytest.mark.parametrize("overlap", [False, True])
def test_few_chunks_are_in_memory_at_once(overlap):
    alive, peaks, lock = weakref.WeakValueDictionary(), [], threading.Lock()

    def watch(chunk):
        with lock:
            alive[id(chunk)] = chunk
            peaks.append(len(alive))
        return chunk

    image = (
        da.random.default_rng(0)
        .random((64 * 8, 8), chunks=8)
        .map_blocks(watch, meta=np.empty((0, 0)))
    )
    if overlap:
        image = image.map_overlap(np.negative, depth=1, boundary="none")
    labels = skerry.dask.label(abs(image), threshold=0.5).labels
    labels.map_blocks(watch, meta=labels._meta).max().compute(num_workers=2)
    assert len(peaks) == 3 * 64
    assert max(peaks) < (64 if overlap else 8)  # Dask decides how long neighbours wait


def test_input_that_changes_is_noticed_and_can_be_kept():
    rng = np.random.default_rng(0)
    fickle = da.zeros((40, 40), chunks=20).map_blocks(lambda c: rng.random(c.shape), dtype=float)
    with pytest.raises(ValueError, match="reread=False"):
        skerry.dask.label(fickle, threshold=0.5).labels.compute()
    labels = skerry.dask.label(fickle, threshold=0.5, reread=False).labels.compute()
    np.testing.assert_array_equal(labels, skerry.label(labels > 0).labels)


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "set_as_default": False}
    with distributed.Client(n_workers=2, threads_per_worker=1, **settings) as client:
        yield client


NOISE = np.random.default_rng(1).random((24, 24, 24)) < 0.2


@pytest.mark.parametrize("source", ["persisted", "shuffled"])
def test_on_a_cluster(client, source):
    image = da.from_array(NOISE, chunks=(8, 12, 24))
    with client.as_current():
        image = client.persist(image) if source == "persisted" else image.rechunk(9, method="p2p")
        result = skerry.dask.label(image, measure=True)
        labels, count, table = dask.compute(*result, result.table, scheduler=client)
    expected = skerry.label(NOISE, measure=True)
    np.testing.assert_array_equal(labels, expected.labels)
    assert count == expected.count
    assert_same_table(table, expected.table)


@pytest.mark.parametrize("reading", [1, 2], ids=["summarising", "finishing"])
def test_a_worker_may_die_midway(client, tmp_path, reading):
    log = tmp_path / "readings"

    def read(chunk, block_id):
        if block_id == (1, 1, 1):
            with log.open("a") as file:
                file.write("x")
            if len(log.read_text()) == reading:
                os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    image = da.from_array(NOISE, chunks=8).map_blocks(read, dtype=bool, meta=NOISE[:0])
    labels = skerry.dask.label(image).labels.compute(scheduler=client)
    assert len(log.read_text()) > 2
    np.testing.assert_array_equal(labels, skerry.label(NOISE).labels)


def test_the_zarr_example(tmp_path):
    zarr = pytest.importorskip("zarr")
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/zarr_to_zarr.py"))
    zarr.create_array(tmp_path / "in.zarr", data=NOISE, chunks=(10, 10, 10))
    example["main"]([str(tmp_path / "in.zarr"), str(tmp_path / "out.zarr"), "--workers", "1"])
    np.testing.assert_array_equal(zarr.open(tmp_path / "out.zarr"), skerry.label(NOISE).labels)


def test_with_query_planning():
    """Dask reads the setting once, when its arrays are first imported."""
    program = """
import dask, dask.array as da, numpy as np, skerry
assert da.array_expr_enabled()
field = np.random.default_rng(0).random((2, 40, 30))
lazy = da.from_array(field, chunks=(1, (13, 0, 27), 16))
for ndim in (2, 3):
    got = skerry.dask.label(lazy > 0.6, ndim=ndim, measure=True, intensity=lazy.rechunk(9))
    expected = skerry.label(field > 0.6, ndim=ndim, measure=True, intensity=field)
    labels, count, table = dask.compute(*got, got.table)
    np.testing.assert_equal((labels, count), tuple(expected))
    np.testing.assert_equal(table["intensity_max"], expected.table["intensity_max"])
    np.testing.assert_equal((got.labels + 1)[1].compute(), labels[1] + 1)
"""
    setting = {"DASK_ARRAY__QUERY_PLANNING": "True"}
    subprocess.check_call([sys.executable, "-c", program], env=os.environ | setting)
