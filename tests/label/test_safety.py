"""Calls stay sound beside other threads, forks and signals, and with arguments that mislead."""

import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest
import skerry
from numpy.testing import assert_array_equal


def run(program, **environment):
    """A crash or a hang must not take the tests with it."""
    imports = "import os, signal, threading, time, numpy as np, skerry\n"
    command = [sys.executable, "-W", "ignore", "-c", imports + textwrap.dedent(program)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=300, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_ndim_may_be_any_kind_of_integer():
    program = """
        stack = np.ones((1000, 4, 4), bool)
        print(skerry.label(stack, ndim=np.array(2)).count.sum())
        print(skerry.compress(stack, ndim=np.array(2)).count.sum())
        print(skerry.measure(stack, ndim=np.array(2))["image"][-1])
    """
    assert run(program) == ["1000", "1000", "999"]


def test_an_ndim_that_changes_its_mind_corrupts_nothing():
    program = """
        class Fickle:
            asked = 0
            def __index__(self):
                self.asked += 1
                return 3 if self.asked < 4 else 2
        try:
            print(np.sum(skerry.label(np.ones((1000, 4, 4), bool), ndim=Fickle()).count))
        except ValueError:
            print("refused")
    """
    assert run(program) in (["1"], ["1000"], ["refused"])


def test_a_forked_child_labels_while_the_parents_threads_do():
    """The threads also walk the loaded libraries, as unwinders and profilers do."""
    program = """
        import ctypes
        image = np.zeros((900, 900), bool)
        libc = ctypes.CDLL(None)
        def walk():
            while True:
                libc.dl_iterate_phdr(ctypes.cast(libc.sched_yield, ctypes.c_void_p), None)
        def label():
            while True:
                skerry.label(image)
        for work in (walk, label, label):
            threading.Thread(target=work, daemon=True).start()
        statuses = set()
        for _ in range(40):
            if not (child := os.fork()):
                signal.alarm(20)
                os._exit(skerry.label(image).count)
            statuses.add(os.waitpid(child, 0)[1])
            if statuses != {0}:
                break
        print(*statuses, flush=True)
        os._exit(0)
    """
    assert run(program) == ["0"]


@pytest.mark.parametrize(
    ("call", "values"),
    [
        ("measure(image, intensity=image, moments=True)", "classes"),
        ("clean(image, min_size=3, fill_holes=True)", "classes"),
        ("compress(image)", "classes"),
        ("distance(image[:99], indices=True)", "classes"),
        ("expand(image[:99], 30)", "classes"),
        ("label(image[:99], split=True, fill_holes=True)", "classes"),
        (
            "measure(image[:40], intensity=image[:40], columns='solidity,intensity_median')",
            "classes",
        ),
        ("compare(image[:40], image[40:80])", "classes"),
        ("outlines(image[:99], through='centres')", "classes"),
        ("rle(image[:99], instances=True)", "classes"),
        ("watershed(image[:99], prominence=1)", "classes"),
        ("watershed(image[:99], image[99:198], image[198:297])", "classes"),
        ("sum(image)", "[np.full(300_000, 10.0**power) for power in (-300, 0, 300)]"),
    ],
    ids=lambda value: value.partition("(")[0][:8],
)
def test_another_thread_may_rewrite_the_input(call, values):
    program = f"""
        rng = np.random.default_rng(0)
        classes = [rng.integers(0, kinds, (500, 700), np.uint8) for kinds in (1, 2, 3, 9)]
        versions = {values}
        image = versions[0].copy()
        def rewrite():
            while True:
                for version in versions:
                    image[:] = version
        threading.Thread(target=rewrite, daemon=True).start()
        for _ in range(500):
            skerry.{call}
        print("done", flush=True)
        os._exit(0)
    """
    assert run(program) == ["done"]


@pytest.mark.parametrize(
    "call",
    [
        "skerry.measure(np.broadcast_to(True, (10**6, 1000, 1000)), ndim=2)",
        "skerry.measure(np.broadcast_to(True, (10**6, 1000, 1000)), ndim=2, split=True)",
        "skerry.sum(np.broadcast_to(1.0, (10**7, 10**6)))",
        "skerry.gemv(np.broadcast_to(1.0, (10**6, 10**7)), np.ones(10**7))",
    ],
)
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_a_call_that_would_take_many_minutes(call, threads):
    program = f"""
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call[:-1]}, threads={threads})
        except KeyboardInterrupt:
            print(skerry.label([1, 0, 1]).count)
    """
    assert run(program) == ["2"]


def test_a_signal_handler_that_returns_lets_the_call_finish():
    program = """
        signal.signal(signal.SIGALRM, lambda *_: skerry.label([1]))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        table = skerry.measure(np.broadcast_to(True, (2000, 500, 500)), ndim=2)
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(table["num_pixels"].sum())
    """
    assert run(program) == [str(2000 * 500 * 500)]


def test_threads_keep_scratch_under_one_bound_until_it_is_released():
    program = """
        def megabytes():
            with open("/proc/self/statm") as numbers:
                return int(numbers.read().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20
        image = np.indices((4000, 4000), np.uint16).sum(0, np.uint16) % 2 + 1
        start, before = threading.Barrier(16), megabytes()
        def call():
            start.wait()
            skerry.measure(image, threads=1)
        threads = [threading.Thread(target=call) for _ in range(16)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        print(megabytes() - before)
        skerry.release_memory()
        print(megabytes() - before)
    """
    kept, left = map(int, run(program))
    assert kept < 512 + 30 and left < 30


def test_any_byte_but_0_is_true(place):
    ring = np.full((5, 5), 255, np.uint8)
    ring[2, 2], ring[1, 2], ring[0, 0] = 0, 1, 7
    ring = ring.view(bool)
    assert place.clean(ring, fill_holes=True).view(np.uint8).tolist() == [[1] * 5] * 5
    assert place.label(ring, background="none")[1] == 2
    assert skerry.compress(place.put(ring), **place.options).count == 1
    table = place.measure(ring, intensity=ring, connected=False, background="none")
    assert table["value"].view(np.uint8).tolist() == table["label"].tolist() == [0, 1]
    assert table["intensity_mean"].tolist() == table["intensity_max"].tolist() == [0, 1]


def test_options_are_resolved_for_each_array_of_a_list():
    arrays = [np.eye(3, dtype=bool), np.ones(3, bool)]
    for order in (arrays, arrays[::-1]):
        assert skerry.label(order, connectivity=2).count.tolist() == [1, 1]
    ends = np.array([1, 0, 1], bool)
    for order in ([ends, ends[None]], [ends[None, None], ends]):
        assert skerry.label(order, wrap=-1).count.tolist() == [1, 1]
    with pytest.raises(ValueError, match="wrap"):
        skerry.label([ends[None], ends], wrap=-2)


def test_outputs_that_share_an_element_are_refused():
    buffer, images = np.zeros((4, 6), np.int32), [np.ones((2, 3), bool)] * 2
    for out in (
        [buffer[:2, :3], buffer[1:3, :3]],
        [buffer[:2, :3], buffer[:2, 2:5]],
        [buffer[::2, ::2], buffer[2:, 2:5]],
        [buffer[:2, 1:4], buffer[:3, :2].T],
    ):
        for call in (skerry.label, skerry.compress):
            with pytest.raises(ValueError, match="same memory"):
                call(images, out=out)
    assert not buffer.any()


@pytest.mark.parametrize(
    "parts",
    [
        lambda b: [b[y : y + 2, x : x + 3] for y in (0, 2) for x in (3, 0)],
        lambda b: [b[y::2, x::2] for y in (0, 1) for x in (0, 1)],
        lambda b: list(b.T),
    ],
)
def test_outputs_may_be_tiles_or_channels_of_one_buffer(parts):
    buffer = np.zeros((4, 6), np.int32)
    skerry.label([np.ones(part.shape, bool) for part in parts(buffer)], out=parts(buffer))
    assert (buffer == 1).all()


def test_a_uint64_value_is_its_own_label(place):
    image = np.uint64([[2**64 - 1, 0, 2**63, 5]])
    table = place.measure(image, connected=False)
    assert table["label"].tolist() == table["value"].tolist() == [5, 2**63, 2**64 - 1]


def test_jax_labels_of_values_do_not_wrap():
    jnp = pytest.importorskip("jax.numpy")
    table = skerry.measure(jnp.array([[2**32 - 1, 3]], jnp.uint32), connected=False)
    assert table["label"].tolist() == [3, 2**32 - 1]


def test_min_size_keeps_or_drops_a_whole_instance(place):
    image = np.zeros((2, 5, 20), np.uint16)
    image[:, :2, :3] = image[:, :4, 5:12] = 4  # 6 and 28 pixels
    image[:, 4, :6] = image[:, 4, 14:] = 7  # 6 and 6
    image[:, 0, 14:] = 2
    image[1, :4, 5:12] = 0
    table = place.measure(image, ndim=2, connected=False, min_size=10)
    assert_array_equal([table["image"], table["label"]], [[0, 0, 1], [4, 7, 7]])
    assert table["area"].tolist() == [34, 12, 12]


@pytest.mark.parametrize("call", [skerry.label, skerry.measure, skerry.clean])
@pytest.mark.parametrize("option", [{"threshold": 0.5}, {"invert": True}])
def test_labelling_by_value_conflicts_with_what_makes_a_mask(call, option):
    with pytest.raises(ValueError, match="binary=False"):
        call(np.ones((2, 2)), binary=False, **option)


@pytest.mark.parametrize("fault", ["image", "intensity", "shape"])
def test_dask_chunks_must_be_what_their_array_declares(fault):
    da = pytest.importorskip("dask.array")
    arrays = dict.fromkeys(["image", "intensity"], da.ones((8, 8), dtype=np.uint8, chunks=4))
    change = (lambda c: c[:2]) if fault == "shape" else (lambda c: c.astype(np.int64))
    name = "image" if fault == "shape" else fault
    arrays[name] = arrays[name].map_blocks(change, dtype=np.uint8)
    with pytest.raises(ValueError if fault == "shape" else TypeError, match="declare"):
        skerry.dask.measure(arrays["image"], intensity=arrays["intensity"]).compute()


@pytest.mark.filterwarnings("ignore")
def test_a_pytorch_trace_is_refused():
    torch = pytest.importorskip("torch")
    from torch.fx.experimental.proxy_tensor import make_fx

    for call in (lambda x: skerry.label(x > 0).labels, lambda x: skerry.gemv(x, x[0])):
        with pytest.raises(RuntimeError, match="trace"):
            torch.jit.trace(call, torch.ones(3, 3))
        with pytest.raises(RuntimeError, match="trace"):
            make_fx(call)(torch.ones(3, 3))
