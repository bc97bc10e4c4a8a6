"""sum, gemv and run_tasks in Python, against math.fsum and NumPy."""

import json
import math
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import skerry


@pytest.fixture(params=["cpu", "cuda", "cpu,cuda", "cuda:0,cuda:0"])
def device(request):
    if request.param != "cpu":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(params=["cupy", "torch"])
def put(request, gpu):
    """Moves an array to the GPU."""
    module = pytest.importorskip(request.param)
    return module.asarray if request.param == "cupy" else lambda a: module.from_numpy(a).cuda()


def scattered(dtype, spread, count=200_000):
    """Values with exponents up to `spread` either side of 1, whose largest ones cancel."""
    random = np.random.default_rng(spread)
    values = np.ldexp(random.normal(size=count), random.integers(-spread, spread + 1, count))
    values = values.astype(dtype)
    return random.permutation(np.concatenate([values, -values[abs(values) > 1]]))


SPREADS = [(np.float32, 0), (np.float32, 120), (np.float64, 0), (np.float64, 60), (np.float64, 990)]


@pytest.mark.parametrize(("dtype", "spread"), SPREADS)
def test_sum_has_the_bits_of_fsum(device, dtype, spread):
    values = scattered(dtype, spread)
    assert skerry.sum(values, device=device) == math.fsum(values.tolist())
    views = [values[::-3], values[:6000].reshape(10, 20, 30).T[1:, ::2], values[:0]]
    views += [np.broadcast_to(values[:7], (5, 7)), values[:9].astype(">f8")]
    assert skerry.sum(views, device=device) == math.fsum(x for v in views for x in v.flat)


@pytest.mark.parametrize(("dtype", "spread"), SPREADS)
def test_sum_of_gpu_arrays(put, dtype, spread):
    values = scattered(dtype, spread, 1 << 21)
    expected, on_gpu = math.fsum(values.tolist()), put(values)
    for device in ("auto", "cpu", "cuda:0,cuda:0"):
        assert skerry.sum(on_gpu, device=device) == expected
    assert skerry.sum([values[:1001], on_gpu[1001::2], on_gpu[1002::2]]) == expected


def test_sum_of_more_than_2_to_the_32_elements(gpu):
    cupy = pytest.importorskip("cupy")
    count = 2**32 + 5
    if cupy.cuda.Device().mem_info[0] < 5 * count:
        pytest.skip("needs 20 GiB on the GPU")
    assert skerry.sum(cupy.full(count, 0.75, cupy.float32)) == 0.75 * count
    cupy.get_default_memory_pool().free_all_blocks()


def test_sum_of_plain_values():
    assert skerry.sum([0.1] * 10) == 1.0
    assert skerry.sum([]) == 0.0
    assert skerry.sum(np.float32(1.5)) == 1.5


def some_products():
    random = np.random.default_rng(1)
    shapes = [(300, 500), (1, 1), (0, 3), (3, 0), (97, 97), (700, 33)]
    matrices = [
        random.normal(size=shape).astype(dtype, order=order)
        for shape in shapes
        for dtype, order in (("f4", "C"), ("f8", "F"))
    ]
    return matrices, [random.normal(size=a.shape[1]).astype(a.dtype) for a in matrices]


def assert_products(matrices, vectors, results):
    for a, x, y in zip(matrices, vectors, results, strict=True):
        bound = (len(x) + 1) * np.finfo(a.dtype).eps * (abs(a) @ abs(x))
        assert np.all(abs(np.array(y.tolist()) - a.astype("f8") @ x) <= bound)


def test_gemv(device):
    matrices, vectors = some_products()
    results = skerry.gemv(matrices, vectors, device=device)
    assert [y.dtype for y in results] == [a.dtype for a in matrices]
    assert_products(matrices, vectors, results)


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_share_the_columns_of_a_fortran_matrix(threads):
    rng = np.random.default_rng(0)
    matrix, vector = rng.random((333, 1001)).T, rng.random(333)
    assert_products([matrix], [vector], [skerry.gemv(matrix, vector, threads=threads)])


def test_gemv_of_gpu_arrays(put):
    matrices, vectors = some_products()
    on_gpu = [put(a) for a in matrices]
    for given in (vectors, [put(x) for x in vectors]):
        results = skerry.gemv(on_gpu, given)
        assert {type(y) for y in results} == {type(on_gpu[0])}
        assert_products(matrices, vectors, results)


def test_work_follows_the_current_stream(gpu):
    torch = pytest.importorskip("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        for device in ("auto", "cpu", "cuda:0,cuda:0"):
            values = torch.zeros(512, 512, device="cuda")
            torch.cuda._sleep(20_000_000)
            values += 1
            assert skerry.sum(skerry.gemv(values, values[0], device=device)) == 512**2


@pytest.mark.parametrize("span", [1, 30, 60, 110, 160, 210, 310, 420, 2000])
def test_sums_near_both_ends_of_the_range(span):
    random = np.random.default_rng(span)
    for least in (-1080, -1030, 1000 - span):
        exponents = random.integers(least, least + span, 5000)
        for fractions in (random.uniform(-1, 1, 5000), 1 - 2.0**-53, -1.0):
            values = np.ldexp(fractions, np.clip(exponents, -1080, 1000))
            assert skerry.sum(values) == math.fsum(values)
            rest = np.append(values, -np.sort(np.abs(values))[100:] * np.sign(values[0]))
            assert skerry.sum(rest) == math.fsum(rest)


def test_tasks_cannot_change_what_they_only_read():
    data = np.zeros(3)
    with pytest.raises(ValueError, match="read-only"):
        skerry.run_tasks([skerry.Task(lambda array: array.fill(1), reads=[data])])
    assert data.flags.writeable


def test_gemv_into_the_columns_of_one_array():
    out = np.zeros((2, 2))
    skerry.gemv([np.eye(2), 2 * np.eye(2)], [np.ones(2)] * 2, out=[out[:, 0], out[:, 1]])
    assert out.tolist() == [[1, 2], [1, 2]]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: skerry.sum(np.arange(3)), TypeError, "float32 or float64"),
        (lambda: skerry.sum(np.ma.masked_equal([1.0, 2.0], 1)), TypeError, "masked"),
        (lambda: skerry.sum([1.0], devise="cpu"), TypeError, "devise"),
        (lambda: skerry.sum([1.0], threads=0), ValueError, "threads"),
        (lambda: skerry.sum([1.0], device="cuda:999"), skerry.DeviceError, "GPU"),
        (lambda: skerry.sum([1.0], trace="/dev/full"), OSError, "/dev/full"),
        (lambda: skerry.gemv([np.eye(2)], []), ValueError, "0 vectors"),
        (lambda: skerry.gemv(np.eye(2), np.ones(3)), ValueError, "2 x 2"),
        (lambda: skerry.gemv(np.eye(2), np.ones(2), out=[0.0, 0.0]), TypeError, "out"),
    ],
)
def test_wrong_arguments(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_tasks_report_where_and_when_they_ran(tmp_path):
    names = ['a "quoted\\" name\n', "größe 😀", None]
    data, totals = np.arange(12.0).reshape(4, 3), np.ones((3, 1))

    def add(column, total):
        total += column.sum()

    tasks = [skerry.Task(add, None, [data[:, i]], (), [totals[i]], names[i]) for i in range(3)]
    spans = []
    skerry.run_tasks(tasks, timeline=spans, trace=tmp_path / "trace.json", threads=3)
    assert totals.ravel().tolist() == [19, 23, 27]
    assert [(span.task, span.device, span.bytes) for span in spans] == [
        (i, "cpu", 40) for i in range(3)
    ]
    events = json.loads((tmp_path / "trace.json").read_bytes())["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] == [*names[:2], "task"]


def test_tasks_on_a_gpu(gpu):
    cupy = pytest.importorskip("cupy")

    def square(stream, values, out):
        with cupy.cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream))):
            cupy.square(cupy.asarray(values), out=cupy.asarray(out))

    data = np.arange(1e6).reshape(20, -1)
    out = np.zeros_like(data)
    tasks = [skerry.Task(pytest.fail, square, [a], [b]) for a, b in zip(data, out, strict=True)]
    skerry.run_tasks(tasks, device="cuda:0,cuda:0")
    assert np.array_equal(out, data**2)


def test_a_tasks_exception_reaches_the_caller():
    with pytest.raises(ZeroDivisionError) as caught:
        skerry.run_tasks([skerry.Task(list), skerry.Task(lambda: 1 / 0, name="risky")])
    assert caught.value.__notes__ == ["in task 1 (risky) on cpu"]


def test_labelling_is_spread(device):
    images = np.random.default_rng(1).random((3, 8, 300, 400)) < 0.5
    expected = skerry.label(images, ndim=2, device="cpu", measure=True)
    got = skerry.label(images, ndim=2, device=device, measure=True)
    assert np.array_equal(got.labels, expected.labels)
    assert np.array_equal(got.count, expected.count)
    assert all(np.array_equal(got.table[name], column) for name, column in expected.table.items())


AUTO = """
import ctypes, time, numpy, skerry
def devices():
    spans = []
    tasks = [skerry.Task(list, id, host_seconds=10, device_seconds=1e-3)] * 8
    skerry.run_tasks(tasks, timeline=spans)
    skerry.label(numpy.ones((4, 512, 512), bool), ndim=2)
    skerry.sum(numpy.ones(1 << 22))
    return {span.device for span in spans}
assert devices() == {"cpu"} and "libcuda" not in open("/proc/self/maps").read()
cuda = ctypes.CDLL("libcuda.so.1")
time.sleep(0.05)  # the library looks for a driver no more often than a real one could start
assert devices() == {"cpu"} and cuda.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) == 3
cuda.cuInit(0)
assert devices() == {"cpu"}
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 1)
assert devices() == {"cuda:1"}
"""


# The attributes of CuPy's that the package reads, over simulated memory, which the host can reach.
LIKE_CUPY = """
import ctypes, sys, types, numpy, skerry
from types import SimpleNamespace as Fields
cuda, context, streams = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), []
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 1)
cuda.cuCtxSetCurrent(context)
class ndarray:
    def __init__(self, shape, dtype, order="C"):
        address = ctypes.c_void_p()
        cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(999))
        memory = (ctypes.c_char * 999).from_address(address.value)
        host = self.host = numpy.ndarray(shape, dtype, memory, order=order)
        self.shape, self.strides, self.dtype, self.ndim = shape, host.strides, host.dtype, host.ndim
        self.size = host.size
        self.data = Fields(ptr=address.value, device_id=1)
cupy = sys.modules["cupy"] = types.ModuleType("cupy")
cupy.ndarray = ndarray
cupy.cuda = Fields(get_current_stream=lambda gpu: streams.append(gpu) or Fields(ptr=0),
                   runtime=Fields(getDevice=lambda: 1))
matrix, vector, out = ndarray((2, 3), "f4", "F"), ndarray((3,), "f4"), ndarray((2,), "f4")
matrix.host[...], vector.host[...] = [[1, 2, 3], [4, 5, 6]], [1, 10, 100]
try:
    assert skerry.sum([matrix, numpy.ones(2)]) == 23 and streams == [1]
except skerry.DeviceError as error:
    sys.exit(77 if "no GPU kernels" in str(error) else 1)
assert skerry.gemv(matrix, vector, out=out) is out and out.host.tolist() == [321, 654]
assert skerry.gemv([matrix], [vector])[0].host.tolist() == [321, 654]
assert skerry.gemv(matrix, vector, stream=None).host.tolist() == [321, 654]
cupy.cuda.alloc = lambda size: Fields(ptr=0)  # so that scratch comes from the library
labels, counts = skerry.label([matrix, matrix], threshold=4)
assert labels[1].host.tolist() == [[0, 0, 0], [0, 1, 1]] and counts.host.tolist() == [1, 1]
"""


def test_arrays_like_cupys_on_a_simulated_gpu(simulated):
    status = subprocess.run([sys.executable, "-c", LIKE_CUPY], env=simulated).returncode
    if status == 77:
        pytest.skip("needs a build with kernels")
    assert status == 0


def test_auto_uses_only_gpus_that_the_process_has_started(simulated):
    subprocess.run([sys.executable, "-c", AUTO], env=simulated, check=True)
