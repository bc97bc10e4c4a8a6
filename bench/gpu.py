"""Checks Skerry's results on a GPU, then times it beside the floor and its peers."""

import argparse
import importlib.util
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import cases
import cupy
import npp
import numpy as np
import skerry
from cupyx.scipy import ndimage
from report import print_heading, print_row

WIDEN = cupy.RawKernel(
    """extern "C" __global__ void widen(const uchar4 *in, uint4 *out, size_t count) {
        size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
        if (i < count) { uchar4 v = in[i]; out[i] = make_uint4(v.x, v.y, v.z, v.w); }
    }""",
    "widen",
)


def microseconds(call: Callable[[], object]) -> float:
    """The median of 5 samples of up to 20 back-to-back calls, between CUDA events.

    A call of over 50 ms is timed once.
    """
    start, end = cupy.cuda.Event(), cupy.cuda.Event()

    def sample(calls: int) -> float:
        start.record()
        for _ in range(calls):
            call()
        end.record()
        end.synchronize()
        return 1000 * float(cupy.cuda.get_elapsed_time(start, end)) / calls

    sample(1)
    once = sample(1)
    if once > 50_000:
        return once
    calls = int(np.clip(10_000 / once, 1, 20))
    return statistics.median(sample(calls) for _ in range(5))


def time_floor(image: Any) -> float:
    out, quads = cupy.empty(image.shape, cupy.int32), image.size // 4
    return microseconds(partial(WIDEN, (quads // 256 + 1,), (256,), (image, out, np.uint64(quads))))


def time_labelling(image: Any, **options: Any) -> float:
    """Checks the labels against the CPU's first: of a long list, about 500 images."""
    out, counts = skerry.label(image, **options)
    if isinstance(image, list):
        step = len(image) // 500 + 1
        checks = list(zip(image[::step], out[::step], counts[::step], strict=True))
    else:
        checks = [(image, out, counts)]
    for source, labels, count in checks:
        expected = skerry.label(source.get(), **options)
        assert cupy.array_equal(labels, cupy.asarray(expected.labels))
        assert np.array_equal(count.get(), expected.count)
    return microseconds(partial(skerry.label, image, out=out, **options))


def time_cupy(image: Any, ndim: int) -> float:
    """Also checks Skerry's count against CuPy's."""
    structure = np.zeros((3,) * image.ndim, bool)
    structure[(1,) * (image.ndim - ndim)] = True
    out = cupy.empty(image.shape, cupy.int32)
    call = partial(ndimage.label, image, structure, out)
    assert call() == int(skerry.label(image, ndim=ndim, binary=True).count.sum())
    return microseconds(call)


def time_cvcuda(image: Any, ndim: int) -> float | None:
    """If it is installed. It joins faces only, and its quick mode does not number 1..N."""
    if not importlib.util.find_spec("cvcuda"):
        return None
    cvcuda = importlib.import_module("cvcuda")
    images = len(image) if image.ndim > ndim else 1
    layout = "N" * (image.ndim - ndim) + "DHW"[-ndim:]
    out, source = (cvcuda.as_tensor(a, layout) for a in (cupy.empty(image.shape, "int32"), image))
    counts, background = cupy.zeros(images, "int32"), cupy.zeros(images, image.dtype)
    kinds = cvcuda.ConnectivityType
    label = partial(
        cvcuda.label_into,
        out,
        src=source,
        connectivity=kinds.CONNECTIVITY_4_2D if ndim == 2 else kinds.CONNECTIVITY_6_3D,
        bg_label=cvcuda.as_tensor(background, "N"),
    )
    label(count=cvcuda.as_tensor(counts, "N"))
    assert (counts == skerry.label(image, ndim=ndim, connectivity=1).count).all()
    return microseconds(label)


def time_masks(inputs: dict[str, Any], peers: bool) -> None:
    columns = ["Floor", "Skerry", "Faces only", "By value", "Odd size", "CuPy"]
    columns += ["CV-CUDA, faces only", "NPP"]
    print_heading("Masks, in microseconds", ["Input", *columns])
    for name in cases.IMAGES | cases.BATCHES | cases.VOLUMES:
        image, ndim = inputs[name], 3 if name in cases.VOLUMES else 2
        cropped = cupy.ascontiguousarray(image[..., :-3, :-5])
        row: list[float | None] = [
            time_floor(image),
            time_labelling(image, ndim=ndim, binary=True),
            time_labelling(image, ndim=ndim, binary=True, connectivity=1),
            time_labelling(image, ndim=ndim),
            time_labelling(cropped, ndim=ndim, binary=True),
            time_cupy(image, ndim) if peers else None,
            time_cvcuda(image, ndim) if peers else None,
        ]
        if peers and ndim == 2:
            row.append(
                microseconds(npp.one_image(image) if image.ndim == 2 else npp.batch(list(image)))
            )
        print_row([name, *row, None][: len(columns) + 1])


def time_class_maps(inputs: dict[str, Any], peers: bool) -> None:
    print_heading("By value, in microseconds", ["Input", "Floor", "Skerry", "NPP"])
    for name in cases.CLASS_MAPS:
        image = inputs[name]
        peer = microseconds(npp.one_image(image)) if peers else None
        print_row([name, time_floor(image), time_labelling(image), peer])
    if images := [cupy.asarray(image) for image in cases.real_inputs("npp").values()]:
        peer = microseconds(npp.batch(images)) if peers else None
        print_row(["NPP's five samples", None, time_labelling(images, background="none"), peer])


def time_cucim(image: Any) -> float | None:
    """Labels, and a table of area, box and centroid, if cuCIM is installed."""
    if not importlib.util.find_spec("cucim"):
        return None
    from cucim.skimage import measure

    columns = ["label", "area", "bbox", "centroid"]
    return microseconds(lambda: measure.regionprops_table(measure.label(image), properties=columns))


def time_measuring(inputs: dict[str, Any], peers: bool) -> None:
    columns = ["Labels", "Labels and table", "Table", "Clean", "Clean by value", "Compress"]
    columns += ["cuCIM labels and table"]
    print_heading("Measuring and cleaning, in microseconds", ["Input", *columns])
    for name in ["blobs-8k", "full-8k", "blobs-512^3", "noise50-g1-8k"]:
        image = inputs[name]
        out = skerry.label(image, binary=True).labels
        cleaning: dict[str, Any] = {"min_size": 50, "fill_holes": True}
        calls: list[Callable[[], Any]] = [
            partial(skerry.label, image, binary=True, out=out),
            partial(skerry.label, image, binary=True, out=out, measure=True),
            partial(skerry.measure, image, binary=True),
            partial(skerry.clean, image, binary=True, **cleaning),
            partial(skerry.clean, image, **cleaning),
            partial(skerry.compress, out),
        ]
        table, expected = calls[2](), skerry.measure(image.get(), binary=True)
        assert all(np.array_equal(table[column].get(), expected[column]) for column in expected)
        cleaned = cupy.asarray(skerry.clean(image.get(), **cleaning))
        assert cupy.array_equal(calls[3](), cleaned) and cupy.array_equal(calls[4](), cleaned)
        assert cupy.array_equal(calls[5]().labels, out)
        print_row([name, *map(microseconds, calls), time_cucim(image) if peers else None])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-peers", action="store_true", help="time only Skerry and the floor")
    peers = not parser.parse_args().no_peers
    with ThreadPoolExecutor() as pool:
        made = pool.map(lambda make: make(), cases.GENERATED.values())
        for shape in [(64, 64), (8, 8, 8)] * peers:  # meanwhile, cuCIM compiles its kernels
            time_cucim(cupy.ones(shape, cupy.uint8))
        inputs = dict(zip(cases.GENERATED, map(cupy.asarray, made), strict=True))
    print(cupy.cuda.runtime.getDeviceProperties(0)["name"].decode())
    time_masks(inputs, peers)
    time_class_maps(inputs, peers)
    time_measuring(inputs, peers)


if __name__ == "__main__":
    main()
