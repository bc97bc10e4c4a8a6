"""What a user of another library would write for each of our calls, with any conversion it needs.

A function of a `Problem` alone gives the peers that apply to it, by name.
"""

import ctypes
import math
from collections.abc import Callable
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from method import FLOOR, Call, Lazy, cupy
from scipy import ndimage
from scipy.sparse import coo_array, csgraph

cc3d, fastremap, skimage_measure = Lazy("cc3d"), Lazy("fastremap"), Lazy("skimage.measure")
cupy_ndimage, cvcuda, torch = Lazy("cupyx.scipy.ndimage"), Lazy("cvcuda"), Lazy("torch")
coco = Lazy("pycocotools.mask")
cucim_measure, cuws = Lazy("cucim.skimage.measure"), Lazy("cuws")
edt, bioimage = Lazy("edt"), Lazy("bioimage_cpp.segmentation")
feature, segmentation = Lazy("skimage.feature"), Lazy("skimage.segmentation")

Peer = Callable[[Any], Any]
Peers = dict[str, Callable[..., Any]]

NEIGHBOURS = {2: [4, 8], 3: [6, 18, 26]}


class Problem:
    """A call of Skerry's, and what its options mean for an image."""

    def __init__(self, call: partial[Any]) -> None:
        self.call, self.whole, self.options = call, call.args[0], (options := call.keywords)
        self.is_batch = isinstance(self.whole, list) or "ndim" in options
        self.axes = (self.whole[0] if self.is_batch else self.whole).ndim
        self.threshold = options.get("threshold")
        self.binary = bool(options.get("binary")) or self.threshold is not None
        counts = NEIGHBOURS.get(self.axes, [0])
        self.neighbours = options.get("connectivity", counts[-1])
        self.connectivity = counts.index(self.neighbours) + 1 if self.neighbours in counts else 1
        self.structure = ndimage.generate_binary_structure(self.axes, self.connectivity)
        self.suits_opencv = self.binary and self.axes == 2

    def pixels(self, image: np.ndarray) -> np.ndarray:
        """As a type that every peer takes. The floats that we label by value are whole numbers."""
        if self.threshold is not None:
            return np.asarray(image > self.threshold).view(np.uint8)
        if image.dtype == np.float16:
            return image.astype(np.uint8)
        return image.view(np.uint8) if image.dtype == bool else image


# ---- Results as Skerry defines them ----


def labels(problem: Problem, image: np.ndarray) -> Any:
    if problem.binary:
        return ndimage.label(problem.pixels(image), problem.structure)[0]
    return skimage_measure.label(image.astype(int), connectivity=problem.connectivity)


def table(problem: Problem, image: np.ndarray) -> Any:
    return {"area": np.bincount(labels(problem, image).ravel())[1:]}


def labels_and_table(problem: Problem, image: np.ndarray) -> Any:
    return SimpleNamespace(labels=labels(problem, image), table=table(problem, image))


def chosen(problem: Problem, image: np.ndarray, label: Peer | None = None) -> Any:
    """With `min_size` or `largest=1`: the labels that pass, or for `clean` their pixels."""
    found = label(image) if label else labels(problem, image)
    if isinstance(found, tuple):
        found, areas = found[1], found[2][:, cv2.CC_STAT_AREA]
    else:
        areas = np.bincount(found.ravel("K"))
    areas[0] = 0
    kept = areas >= problem.options.get("min_size", image.size + 1)
    if "largest" in problem.options and problem.binary:
        kept[areas.argmax()] = True
    elif "largest" in problem.options:
        values = np.zeros(len(areas), image.dtype)
        values[found] = image
        ranked = np.lexsort((-areas, values))
        kept[ranked[np.append(True, np.diff(values[ranked]) != 0)]] = True
    kept[0] = False
    if problem.call.func.__name__ == "label":
        return (kept.cumsum(dtype=np.int32) * kept).take(found)
    return kept.take(found) if problem.binary else image * kept.take(found)


def filled(problem: Problem, image: np.ndarray) -> Any:
    background = ndimage.label(np.pad(problem.pixels(image), 1) == 0)[0]
    return background[(slice(1, -1),) * problem.axes] != 1


def distances(problem: Problem, image: np.ndarray) -> Any:
    spacing = problem.options.get("spacing")
    if problem.binary:
        return ndimage.distance_transform_edt(image, spacing)
    return edt.edt(image, spacing)


def compressed(problem: Problem, image: np.ndarray) -> Any:
    _, firsts, inverse = np.unique(np.append(0, image), return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse[1:]].reshape(image.shape)


def wrapped(problem: Problem, image: np.ndarray) -> Any:
    """Joins the labels that meet when the image is padded with its own far sides."""
    apart = labels(problem, image)
    ends = np.pad(apart, 1, "wrap").ravel()
    bridges = labels(problem, np.pad(image, 1, "wrap")).ravel() + apart.max() + 1
    graph = coo_array((np.ones(len(ends), bool), (ends, bridges)), [bridges.max() + 1] * 2)
    return compressed(problem, csgraph.connected_components(graph, directed=False)[1][apart])


def exact_sum(problem: Problem, arrays: Any) -> float:
    """math.fsum's result, sooner. Up to 2^26 half mantissas of one exponent add up exactly."""
    least, span = -1073, 2100  # of the exponents that frexp gives
    values, halves = np.ravel(arrays, "K"), np.zeros((2, span))
    for part in np.array_split(values, values.size // 2**16 + 1):
        mantissas, exponents = np.frexp(part.astype(np.float64))
        halves += [np.bincount(exponents - least, x, span) for x in np.modf(mantissas * 2**26)]
    return math.fsum(np.ldexp(halves, np.arange(span) + least - 26).ravel())


def products(problem: Problem, matrices: Any) -> Any:
    return openblas(problem)["matmul"]()


# ---- On the host ----


def with_cc3d(problem: Problem, image: np.ndarray) -> Any:
    return cc3d.connected_components(
        problem.pixels(image),
        connectivity=problem.neighbours,
        binary_image=problem.binary,
        out_dtype=np.uint32,
        periodic_boundary="wrap" in problem.options,
    )


def with_opencv(problem: Problem, image: np.ndarray) -> Any:
    out = problem.options.get("out")
    return cv2.connectedComponents(problem.pixels(image), out, problem.neighbours)[1]


def with_statistics(problem: Problem, image: np.ndarray) -> Any:
    out, neighbours = problem.options.get("out"), problem.neighbours
    return cv2.connectedComponentsWithStats(problem.pixels(image), out, connectivity=neighbours)


def opencv(problem: Problem) -> Peers:
    return {"OpenCV": partial(with_opencv, problem)} if problem.suits_opencv else {}


def only_cc3d(problem: Problem) -> Peers:
    return {"cc3d": partial(with_cc3d, problem)} if cc3d else {}


def label(problem: Problem) -> Peers:
    general = "SciPy" if problem.binary else "scikit-image"
    return opencv(problem) | only_cc3d(problem) | {general: partial(labels, problem)}


def label_into(problem: Problem) -> Peers:
    return opencv(problem) | {FLOOR: partial(np.copyto, problem.options["out"])}


def measure(problem: Problem) -> Peers:
    """Areas, boxes and centroids."""
    if problem.suits_opencv:
        return {"OpenCV": partial(with_statistics, problem)}
    return {"cc3d": lambda image: cc3d.statistics(with_cc3d(problem, image), True)} if cc3d else {}


def bare_statistics(problem: Problem) -> Peers:
    return {"OpenCV": partial(cv2.connectedComponentsWithStats, problem.whole)}


def regionprops(problem: Problem) -> Peers:
    def tabulate(image: Any) -> Any:
        labels, options = skimage_measure.label(image), problem.options
        columns = ["label", "area", "bbox", "centroid", *options["columns"]]
        return skimage_measure.regionprops_table(labels, options.get("intensity"), columns)

    return {"scikit-image": tabulate}


def contours(problem: Problem) -> Peers:
    def loop(image: Any) -> Any:
        found, _ = with_contours(image)
        return [
            (
                cv2.arcLength(each, True),
                cv2.contourArea(cv2.convexHull(each)),
                cv2.minAreaRect(each),
            )
            for each in found
        ]

    return {"OpenCV": loop}


def with_contours(image: Any) -> Any:
    return cv2.findContours(image, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)


def outlines(problem: Problem) -> Peers:
    return {"OpenCV": with_contours}


def with_coco(masks: Any) -> Any:
    """Of one mask, or a batch along the first axis."""
    return coco.encode(np.asfortranarray(np.moveaxis(masks, 0, 2) if masks.ndim > 2 else masks))


def rle(problem: Problem) -> Peers:
    return {"pycocotools": with_coco} if coco else {}


def choose(problem: Problem) -> Peers:
    labellers = {f"{name}+NumPy": peer for name, peer in label(problem).items()}
    labellers |= measure(problem) if problem.suits_opencv else {}
    return {name: partial(chosen, problem, label=peer) for name, peer in labellers.items()}


def holes(problem: Problem) -> Peers:
    def flood(image: np.ndarray) -> Any:
        outside = cv2.copyMakeBorder(problem.pixels(image), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        cv2.floodFill(outside, None, (0, 0), 2)
        return outside[1:-1, 1:-1] != 2

    return {"SciPy": partial(filled, problem), **({"OpenCV": flood} if problem.axes == 2 else {})}


def compress(problem: Problem) -> Peers:
    return {"fastremap": fastremap.renumber} if fastremap else {}


def distance(problem: Problem) -> Peers:
    spacing, threads = problem.options.get("spacing"), problem.options["threads"]

    def with_edt(image: np.ndarray) -> Any:
        return edt.edt(image.astype(bool) if problem.binary else image, spacing, parallel=threads)

    precise = partial(cv2.distanceTransform, distanceType=cv2.DIST_L2, maskSize=0)
    return {"edt": with_edt} | ({"OpenCV": precise} if problem.suits_opencv and not spacing else {})


def expand(problem: Problem) -> Peers:
    reach = problem.options["distance"]
    return {"scikit-image": partial(segmentation.expand_labels, distance=reach)}


def watershed(problem: Problem) -> Peers:
    """bioimage-cpp joins faces only, and rounds the heights to 16 bits."""
    markers, mask = problem.call.args[1], problem.options.get("mask")
    return {"bioimage-cpp": partial(bioimage.watershed, markers=markers, mask=mask)}


def split(problem: Problem) -> Peers:
    def recipe(image: np.ndarray) -> Any:
        mask = image.astype(bool)
        heights = edt.edt(mask, problem.options.get("spacing"))
        peaks = feature.peak_local_max(heights, 3, exclude_border=False)
        markers = np.zeros(mask.shape, np.int32)
        markers[tuple(peaks.T)] = np.arange(len(peaks)) + 1
        return bioimage.watershed(-heights, markers, mask=mask)

    return {"edt, scikit-image and bioimage-cpp": recipe}


def numpy_sum(problem: Problem) -> Peers:
    """For many arrays, joining them first is quicker than a call for each."""
    arrays = problem.whole
    return {"NumPy": (lambda: np.concatenate(arrays).sum()) if problem.is_batch else arrays.sum}


def openblas(problem: Problem) -> Peers:
    def calling(function: Any) -> Call:
        if problem.is_batch:
            return lambda: list(map(function, *problem.call.args))
        return partial(function, *problem.call.args)

    return {"matmul": calling(np.matmul), "dot": calling(np.ndarray.dot)}


def each_device(problem: Problem) -> Peers:
    return {device: partial(problem.call, device=device) for device in ("cpu", "cuda")}


# ---- On a GPU ----

WIDEN = """extern "C" __global__ void widen(const uchar4 *in, uint4 *out, size_t count) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) { uchar4 v = in[i]; out[i] = make_uint4(v.x, v.y, v.z, v.w); }
}"""


def batch_structure(problem: Problem, image: Any) -> np.ndarray:
    """It joins nothing along the axes of a batch."""
    structure = np.zeros((3,) * image.ndim, bool)
    structure[(1,) * (image.ndim - problem.axes)] = problem.structure
    return structure


def with_cupy(problem: Problem, image: Any) -> Any:
    return cupy_ndimage.label(image > (problem.threshold or 0), batch_structure(problem, image))[0]


def with_cvcuda(problem: Problem) -> Call:
    """It joins faces only, and its quick mode does not number 1..N."""
    image, kinds = problem.whole, cvcuda.ConnectivityType
    layout = "N" * problem.is_batch + "DHW"[-problem.axes :]
    background = cupy.zeros(len(image) if problem.is_batch else 1, image.dtype)
    return partial(
        cvcuda.label_into,
        cvcuda.as_tensor(problem.options["out"], layout),
        src=cvcuda.as_tensor(image, layout),
        connectivity=kinds.CONNECTIVITY_4_2D if problem.axes == 2 else kinds.CONNECTIVITY_6_3D,
        bg_label=cvcuda.as_tensor(background, "N"),
    )


def gpu_label_into(problem: Problem) -> Peers:
    """For bytes in C order."""
    image, out = problem.whole, problem.options["out"]
    calls: Peers = {}
    if not isinstance(image, list):
        quads = image.size // 4
        launch = (quads // 256 + 1,), (256,), (image, out, np.uint64(quads))
        calls[FLOOR] = partial(cupy.RawKernel(WIDEN, "widen"), *launch)
    if problem.binary:
        calls["CuPy"] = partial(cupy_ndimage.label, image, batch_structure(problem, image), out)
    if problem.binary and cvcuda:
        calls["CV-CUDA"] = with_cvcuda(problem)
    if problem.axes == 2:
        calls["NPP"] = npp_batch(list(image)) if problem.is_batch else npp_image(image)
    return calls


def gpu_label(problem: Problem) -> Peers:
    """CuPy has no `wrap`, and labels without."""
    image, by_cupy = problem.whole, partial(with_cupy, problem)
    if isinstance(image, list) and len({array.shape for array in image}) > 1:
        return {"CuPy": lambda: list(map(by_cupy, image))}
    if isinstance(image, list):
        return {"CuPy": lambda: by_cupy(cupy.stack(image))}
    peers: Peers = {"CuPy": partial(by_cupy, image)} if problem.binary else {}
    if not problem.binary and cucim_measure:
        peers["cuCIM"] = lambda: cucim_measure.label(image.astype("int32", copy=False))
    is_square = image.shape == (len(image),) * 2 and image.flags.c_contiguous
    if is_square and image.dtype == np.uint8 and problem.neighbours == 8:
        peers["NPP"] = npp_image(image)
    return peers


def gpu_table(problem: Problem) -> Peers:
    def with_cucim(image: Any) -> Any:
        columns = ["label", "area", "bbox", "centroid"]
        return cucim_measure.regionprops_table(cucim_measure.label(image), properties=columns)

    return {"cuCIM": partial(with_cucim, problem.whole)} if cucim_measure else {}


def gpu_sums(problem: Problem) -> Peers:
    """Less than a table: each label's area, and its sums of coordinates and intensity."""
    weights = list(cupy.indices(problem.whole.shape, "float32"))
    weights += [problem.options["intensity"]] if "intensity" in problem.options else []

    def add_up(image: Any) -> Any:
        flat = (with_cupy(problem, image) if problem.binary else image).ravel()
        return [cupy.bincount(flat), *(cupy.bincount(flat, each.ravel()) for each in weights)]

    return {"CuPy": partial(add_up, problem.whole)}


def gpu_choose(problem: Problem) -> Peers:
    def choose(image: Any) -> Any:
        found = with_cupy(problem, image)
        areas = cupy.bincount(found.ravel())
        areas[0] = 0
        least = problem.options.get("min_size") or cupy.sort(areas)[-problem.options["largest"]]
        kept = areas >= least
        return (kept.cumsum(dtype="int32") * kept)[found]

    return {"CuPy": partial(choose, problem.whole)}


def gpu_compress(problem: Problem) -> Peers:
    return {"CuPy": partial(cupy.unique, problem.whole, return_inverse=True)}


def cupy_distances(image: Any, **options: Any) -> Any:
    return cupy_ndimage.distance_transform_edt(image, float64_distances=False, **options)


def gpu_distance(problem: Problem) -> Peers:
    image, spacing = problem.whole, problem.options.get("spacing")
    calls: Peers = {"CuPy": partial(cupy_distances, image, sampling=spacing)}
    return calls | ({"NPP": npp_distances(image)} if problem.axes == 2 and not spacing else {})


def gpu_expand(problem: Problem) -> Peers:
    def grow(labels: Any) -> Any:
        far, nearest = cupy_distances(labels == 0, return_indices=True)
        return labels[tuple(nearest)] * (far <= problem.options["distance"])

    return {"CuPy": partial(grow, problem.whole)}


def as_levels(heights: Any) -> Any:
    """cuws takes 16 bits, and no markers. These heights are at most 0."""
    return (heights * 64 + 65535).astype("uint16")


def gpu_watershed(problem: Problem) -> Peers:
    levels, mask = as_levels(problem.whole), problem.options["mask"]
    return {"cuws": partial(cuws.watershed_from_minima, levels, mask)} if cuws else {}


def gpu_split(problem: Problem) -> Peers:
    def recipe(image: Any) -> Any:
        return cuws.watershed_from_minima(as_levels(-cupy_distances(image)), image > 0, 32)

    return {"CuPy and cuws": partial(recipe, problem.whole)} if cuws else {}


def gpu_outlines(problem: Problem) -> Peers:
    return {"Copy and OpenCV": lambda: with_contours(problem.whole.get())}


def gpu_rle(problem: Problem) -> Peers:
    return {"Copy and pycocotools": lambda: with_coco(problem.whole.get())} if coco else {}


def cub(problem: Problem) -> Peers:
    """CuPy's sum is CUB's."""
    return {"CUB": lambda: problem.whole.sum().item()}


def cub_queued(problem: Problem) -> Peers:
    return {"CUB": problem.whole.sum}


def copy_and_cub(problem: Problem) -> Peers:
    room, stream = cupy.asarray(problem.whole), cupy.cuda.get_current_stream()
    return {"Copy and CUB": lambda: (room.set(problem.whole, stream), room.sum().item())}


def cublas_graph(problem: Problem) -> Peers:
    """One call for each product, over four streams, captured by PyTorch."""
    if not torch:
        return {}
    pairs = [[*map(torch.from_dlpack, pair)] for pair in zip(*problem.call.args, strict=True)]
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
    return {"cuBLAS graph": graph.replay}


# ---- NPP's labelling, compression and distances of bytes ----


def c_struct(**fields: Any) -> Any:
    return type("Struct", (ctypes.Structure,), {"_fields_": list(fields.items())})


INT, POINTER = ctypes.c_int, ctypes.c_void_p
NORM_INF = 0  # 8 neighbours
NppSize = c_struct(width=INT, height=INT)
NppImage = c_struct(data=POINTER, step=INT, size=NppSize)
NppBuffer = c_struct(data=POINTER, size=INT)
NppStream = c_struct(
    stream=POINTER,
    **dict.fromkeys(["device", "multiprocessors", "sm_threads", "block_threads"], INT),
    shared_bytes=ctypes.c_size_t,
    **dict.fromkeys(["major", "minor", "stream_flags", "reserved"], INT),
)


@cache
def npp_library() -> ctypes.CDLL:
    return ctypes.CDLL(f"libnppif.so.{cupy.cuda.runtime.runtimeGetVersion() // 1000}")


def npp(name: str, *arguments: Any) -> None:
    """Passes CuPy's arrays by address."""
    passed = [POINTER(x.data.ptr) if isinstance(x, cupy.ndarray) else x for x in arguments]
    if (status := getattr(npp_library(), f"nppi{name}")(*passed)) < 0:
        raise RuntimeError(f"nppi{name} returned {status}")


def npp_stream() -> Any:
    gpu = cupy.cuda.runtime.getDeviceProperties(0)
    names = ["multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock"]
    return NppStream(None, 0, *(gpu[x] for x in [*names, "sharedMemPerBlock", "major", "minor"]))


def npp_scratch(function: str, size: object) -> Any:
    needed = INT()
    npp(f"{function}GetBufferSize_32u_C1R", size, ctypes.byref(needed))
    return cupy.empty(needed.value, "uint8")


def npp_image(image: Any) -> Call:
    height, width = image.shape
    size, stream, count = NppSize(width, height), npp_stream(), ctypes.byref(INT())
    target = cupy.empty(image.shape, "uint32"), 4 * width, size
    first = npp_scratch("LabelMarkersUF", size)
    second = npp_scratch("CompressMarkerLabels", image.size)

    def run() -> None:
        npp("LabelMarkersUF_8u32u_C1R_Ctx", image, width, *target, NORM_INF, first, stream)
        npp("CompressMarkerLabelsUF_32u_C1IR_Ctx", *target, image.size, count, second, stream)

    return run


def npp_distances(image: Any) -> Call:
    height, width = image.shape
    size, needed, zero = NppSize(width, height), ctypes.c_size_t(), ctypes.c_uint8(0)
    npp("DistanceTransformPBAGetBufferSize", size, ctypes.byref(needed))
    source = image, width, zero, zero, *[None, 0] * 3
    target = cupy.empty(image.shape, "float32"), 4 * width, size, cupy.empty(needed.value, "uint8")
    return partial(npp, "DistanceTransformPBA_8u32f_C1R_Ctx", *source, *target, npp_stream())


def npp_batch(images: list[Any]) -> Call:
    def upload(records: Any) -> Any:
        return cupy.asarray(memoryview(b"".join(map(bytes, records))))

    def describe(array: Any) -> Any:
        return NppImage(array.data.ptr, array.strides[0], NppSize(*array.shape[::-1]))

    outputs = [cupy.empty(image.shape, "uint32") for image in images]
    scratch = [npp_scratch("CompressMarkerLabels", image.size) for image in images]
    sources, targets = upload(map(describe, images)), upload(map(describe, outputs))
    buffers = upload(NppBuffer(memory.data.ptr, memory.size) for memory in scratch)
    height, width = map(max, zip(*(image.shape for image in images), strict=True))
    extent, stream = (len(images), NppSize(width, height)), npp_stream()
    counts, most = cupy.empty(len(images), "uint32"), max(memory.size for memory in scratch)
    labelling = sources, targets, *extent, NORM_INF, stream
    compressing = targets, buffers, counts, *extent, most, stream

    def run() -> object:
        npp("LabelMarkersUFBatch_8u32u_C1R_Advanced_Ctx", *labelling)
        npp("CompressMarkerLabelsUFBatch_32u_C1IR_Advanced_Ctx", *compressing)
        return images, outputs, scratch  # the lists above hold only their addresses

    return run
