"""Times sums, products and the scheduler beside NumPy, OpenBLAS, CUB and cuBLAS.

The host's tables need only NumPy. The others need CuPy, whose sum is CUB's.
"""

import argparse
import ctypes
import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import skerry
from report import print_heading, print_row

# The orders of one run of NVIDIA's UnifiedMemoryStreams sample: 139 MB of float64.
ORDERS = [
    *(569, 904, 529, 600, 975, 995, 576, 700, 716, 358, 941, 403, 97, 451, 789, 810, 807, 756),
    *(509, 252, 515, 676, 948, 944, 974, 513, 207, 509, 344, 198, 223, 382, 980, 519, 92, 677),
    *(769, 199, 845, 844),
]
RANDOM = np.random.default_rng(1)


def microseconds(call: Callable[[], object], seconds: float = 0.05) -> float:
    """The median of at least 7 calls on the host's clock, after 3 to warm up."""
    for _ in range(3):
        call()
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 7 or time.perf_counter() < deadline:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1e6


def floats(module: Any, count: int, dtype: str, spread: int = 0) -> Any:
    """Normal values, times powers of two up to `spread` either side of 1."""
    random = module.random.default_rng(1)
    values = random.standard_normal(count, dtype=dtype)
    if not spread:
        return values
    return module.ldexp(values, random.integers(-spread, spread, count, dtype="int32"))


def products(orders: list[int], dtype: str, order: Any = "C") -> tuple[list[Any], list[Any]]:
    matrices = [RANDOM.random((n, n)).astype(dtype, order=order) for n in orders]
    return matrices, [RANDOM.random(n).astype(dtype) for n in orders]


def pinned(array: Any) -> Any:
    import cupyx

    copy = cupyx.empty_like_pinned(array)
    copy[...] = array
    return copy


SUMS = [(10, "float32", 0), (25, "float32", 0), (25, "float32", 120)]
SUMS += [(25, "float64", 0), (25, "float64", 120), (25, "float64", 1000)]
LAYOUTS = [("float64", "C"), ("float64", "F"), ("float32", "C"), ("float32", "F")]


def sum_name(power: int, dtype: str, spread: int) -> str:
    return f"2^{power} {dtype}" + (f", exponents within ±{spread}" if spread else "")


def host_sums() -> None:
    print_heading("Sums on the host, us", ["Data", "NumPy", "Skerry", "One thread"])
    for power, dtype, spread in SUMS:
        values = floats(np, 2**power, dtype, spread)
        assert skerry.sum(values[:100_000]) == math.fsum(values[:100_000].tolist())
        ours = [partial(skerry.sum, values, device="cpu", threads=n) for n in (None, 1)]
        print_row([sum_name(power, dtype, spread), *map(microseconds, [values.sum, *ours])])


def host_products() -> None:
    print_heading("40 products on the host, us", ["Data", "OpenBLAS", "Skerry"])
    for dtype, order in LAYOUTS:
        matrices, vectors = products(ORDERS, dtype, order)

        def blas(matrices: Any = matrices, vectors: Any = vectors) -> list[Any]:
            return list(map(np.matmul, matrices, vectors))

        ours = partial(skerry.gemv, matrices, vectors, device="cpu")
        assert np.allclose(np.concatenate(ours()), np.concatenate(blas()), rtol=1e-4)
        peer = microseconds(blas)
        time.sleep(0.3)  # OpenBLAS's threads spin for a while
        print_row([f"{dtype}, {order} order", peer, microseconds(ours)])


def c_api() -> tuple[ctypes.CDLL, ctypes.c_void_p]:
    """The library inside the extension module, and a context."""
    library, context = ctypes.CDLL(vars(skerry)["_native"].__file__), ctypes.c_void_p()
    library.skerry_context_create(ctypes.byref(context))
    return library, context


class CArrays:
    """NumPy's or CuPy's arrays of floats, as a C array of skerry_array."""

    def __init__(self, arrays: list[Any]) -> None:
        self.numbers = [np.array([array.shape, array.strides]) for array in arrays]
        rows = []
        for array, (shape, strides) in zip(arrays, self.numbers, strict=True):
            on_gpu = not isinstance(array, np.ndarray)
            data = array.data.ptr if on_gpu else array.ctypes.data
            type_and_ndim = 11 + array.itemsize // 4 | array.ndim << 32
            rows.append((data, type_and_ndim, shape.ctypes.data, strides.ctypes.data, on_gpu))
        self.views = np.array(rows, np.uint64)
        self.address = ctypes.c_void_p(self.views.ctypes.data)
        self.count = ctypes.c_size_t(len(arrays))


def scheduling() -> None:
    """Through the C API, with a function of the C library that returns 0 as the task."""
    (library, context), count = c_api(), 100_000
    tasks = np.zeros((count, 8), np.uint64)  # skerry_task, whose second word is `host`
    tasks[:, 1] = ctypes.cast(ctypes.CDLL(None).fegetround, ctypes.c_void_p).value or 0
    address, size = ctypes.c_void_p(tasks.ctypes.data), ctypes.c_size_t(count)
    run = partial(library.skerry_run_tasks, context, address, size, None)
    assert run() == 0
    print_heading("100,000 small tasks, us a task", ["Tasks", "Skerry"])
    print_row(["Empty C functions", microseconds(run) / count])
    library.skerry_context_destroy(context)


def on_gpu(call: Callable[[], object], repeats: int = 20, seconds: float = 0.05) -> float:
    """A call's share of several back to back, with one wait at the end."""
    import cupy

    def several() -> None:
        for _ in range(repeats):
            call()
        cupy.cuda.get_current_stream().synchronize()

    return microseconds(several, seconds) / repeats


def gpu_sums() -> None:
    import cupy

    print_heading("Sums on the GPU, us", ["Data", "CUB, queued", "CUB, to the host", "Skerry"])
    for power, dtype, spread in [*SUMS, (30, "float32", 0), (29, "float64", 0)]:
        values = floats(cupy, 2**power, dtype, spread)
        assert power > 25 or skerry.sum(values) == skerry.sum(values.get(), device="cpu")
        peers = on_gpu(values.sum), microseconds(partial(lambda a: a.sum().item(), values))
        ours = microseconds(partial(skerry.sum, values))
        print_row([sum_name(power, dtype, spread), *peers, ours])

    devices = ["auto", "cpu", "cuda", "cpu,cuda"]
    print_heading("Sums of 2^25 host floats, us", ["Memory", "Copy and CUB", *devices])
    pageable, room = floats(np, 2**25, "float32"), cupy.empty(2**25, "float32")
    for name, values in (("Pinned", pinned(pageable)), ("Pageable", pageable)):

        def peer(values: Any = values) -> None:
            room.set(values, cupy.cuda.get_current_stream())
            room.sum().item()

        calls = [partial(skerry.sum, values, device=device) for device in devices]
        print_row([name, microseconds(peer), *map(microseconds, calls)])


def cublas_graph(matrices: list[Any], vectors: list[Any]) -> Callable[[], object]:
    """One call for each product, over four streams, captured by PyTorch."""
    import torch

    pairs = [
        (torch.from_dlpack(a), torch.from_dlpack(x)) for a, x in zip(matrices, vectors, strict=True)
    ]
    streams, graph = [torch.cuda.Stream() for _ in range(4)], torch.cuda.CUDAGraph()

    def multiply() -> None:
        main = torch.cuda.current_stream()
        for index, stream in enumerate(streams):
            stream.wait_stream(main)
            with torch.cuda.stream(stream):
                for matrix, vector in pairs[index::4]:
                    torch.mv(matrix, vector)
        for stream in streams:
            main.wait_stream(stream)

    multiply()
    with torch.cuda.graph(graph):
        multiply()
    return partial(graph.replay)


def time_c_gemv(matrices: list[Any], vectors: list[Any], results: list[Any]) -> float:
    """Calls of skerry_gemv on CuPy's arrays, with no Python between them and the library."""
    library, context = c_api()
    views = [CArrays(arrays) for arrays in (matrices, vectors, results)]
    addresses = [view.address for view in views]
    call = partial(library.skerry_gemv, context, *addresses, views[0].count, None)
    assert call() == 0
    result = on_gpu(call)
    library.skerry_context_destroy(context)
    return result


def gpu_products() -> None:
    import cupy

    columns = [
        "Data",
        "cuBLAS graph",
        "CuPy calls",
        "Skerry graph",
        "Skerry in Python",
        "Skerry in C",
    ]
    print_heading("40 products on the GPU, us", columns)
    for dtype, order in LAYOUTS:
        matrices, vectors = (list(map(cupy.asarray, x)) for x in products(ORDERS, dtype, order))

        def calls(matrices: Any = matrices, vectors: Any = vectors) -> list[Any]:
            return list(map(cupy.dot, matrices, vectors))

        out = skerry.gemv(matrices, vectors)
        assert cupy.allclose(cupy.concatenate(out), cupy.concatenate(calls()), rtol=1e-4)
        ours = partial(skerry.gemv, matrices, vectors, out=out)
        with cupy.cuda.Stream() as stream:
            stream.begin_capture()
            ours()
            graph = stream.end_capture()
        timed = [cublas_graph(matrices, vectors), calls, graph.launch, ours]
        print_row(
            [f"{dtype}, {order} order", *map(on_gpu, timed), time_c_gemv(matrices, vectors, out)]
        )


def workloads(put: Callable[[Any], Any]) -> Iterator[tuple[str, Callable[..., object]]]:
    for power in (10, 16, 20, 23, 26):
        yield f"Sum 2^{power}", partial(skerry.sum, put(RANDOM.random(2**power, np.float32)))
    for count, n in ((1, 64), (1, 4000), (40, 128), (40, 700), (400, 200)):
        matrices, vectors = (list(map(put, x)) for x in products([n] * count, "float64"))
        out = [put(np.empty(n)) for _ in matrices]
        yield f"{count} products of {n}", partial(skerry.gemv, matrices, vectors, out=out)
    shapes = [(1, 256, 8), (1, 256, 1), (1, 512, 1), (1, 2048, 1), (1, 4096, 8), (4, 2048, 2)]
    for count, n, grain in [*shapes, (64, 512, 8), (64, 512, 1)]:
        noise = RANDOM.random((count, n // grain, n // grain), np.float32) < 0.5
        images = put(noise.repeat(grain, 1).repeat(grain, 2))
        labels = put(np.empty(images.shape, np.int32))
        yield (
            f"Label {count} of {n}², grain {grain}",
            partial(skerry.label, images, ndim=2, out=labels),
        )


def placement() -> None:
    import cupy

    devices = ["cpu", "cuda", "cpu,cuda", "auto"]
    print_heading("Placement, us", ["Work", "Data", *devices, "auto / best"])
    places = {"pageable": np.asarray, "pinned": pinned, "GPU": cupy.asarray}
    for place, put in places.items():
        for name, call in workloads(put):
            timer: Any = partial(on_gpu, repeats=1) if place == "GPU" else microseconds
            calls = [partial(call, device=device) for device in devices]
            # Taking turns, so that a busy moment of the machine does not count against one of them.
            rounds = [[timer(each, seconds=0.015) for each in calls] for _ in range(3)]
            times = [statistics.median(column) for column in zip(*rounds, strict=True)]
            print_row([name, place, *times, times[-1] / min(times[:2])])


def main() -> None:
    on_host = {"host-sums": host_sums, "host-products": host_products, "scheduling": scheduling}
    tables = {**on_host, "gpu-sums": gpu_sums, "gpu-products": gpu_products, "placement": placement}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "tables", nargs="*", help=f"from {', '.join(tables)}; default: all that can run"
    )
    names = parser.parse_args().tables or list(tables if len(skerry.devices()) > 1 else on_host)
    for name in names:
        if name not in tables:
            parser.error(f"there is no table '{name}'")
        tables[name]()


if __name__ == "__main__":
    main()
