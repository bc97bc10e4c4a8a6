"""The columns that are asked for by name, against scikit-image, OpenCV and NumPy."""

import numpy as np
import pytest
import skerry
from hypothesis import given
from hypothesis import strategies as st
from label.test_oracles import seeded
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, spatial
from skimage import measure

ANY_AXES = ["extent", "equivalent_diameter_area", "euler_number"]
FLAT = ["perimeter", "perimeter_crofton", "area_convex", "solidity", "feret_diameter_max"]
OF_INTENSITY = ["intensity_std", "intensity_median", "centroid_weighted"]
SEEDS = st.integers(0, 2**32 - 1)


def blobs(seed, axes, most=70):
    """Three classes, from noise to smooth shapes."""
    random = np.random.default_rng(seed)
    shape = random.choice([1, 2, 3, 9, 31, 32, 33, most], axes)
    if axes == 2 and seed % 2:  # the CPU traces such lines from their runs
        shape[-1] += 63
    shape[:-2] = np.minimum(shape[:-2], 9)
    field = ndimage.gaussian_filter(random.normal(size=shape), random.choice([0, 0.7, 2]))
    return np.digitize(field, np.quantile(field, np.sort(random.random(2)))).astype(np.uint8)


def assert_agrees(table, labels, intensity, columns, **options):
    expected = measure.regionprops_table(labels, intensity, columns, **options)
    for name, column in expected.items():
        assert_allclose(table[name], column, 1e-9, 1e-9, err_msg=name)


def test_the_four_pixels_around_one(place):
    image = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], bool)
    assert place.measure(image, columns=["euler_number"])["euler_number"].tolist() == [0]
    table = place.measure(image, columns=["euler_number"], connectivity=4)
    assert table["euler_number"].tolist() == [1] * 4


@seeded
@given(SEEDS, st.sampled_from(["connected", "faces", "instances"]))
def test_outlines_are_scikit_images(place, seed, kind):
    image = blobs(seed, 2, 50)
    options = {"connectivity": 1 if kind == "faces" else 2, "min_size": 3}
    labels = skerry.label(image, **options).labels
    if kind == "instances":
        labels, options = image, {"connected": False}
    table = place.measure(image, columns=FLAT + ANY_AXES, spacing=0.3, **options)
    assert_agrees(table, labels, None, FLAT + ANY_AXES[:2], spacing=(0.3, 0.3))
    regions = measure.regionprops(labels)
    euler = [measure.euler_number(each.image, options.get("connectivity")) for each in regions]
    assert table["euler_number"].tolist() == euler


@seeded
@given(SEEDS, st.sampled_from([1, 3]))
def test_volumes_are_scikit_images(place, seed, connectivity):
    image, options = blobs(seed, 3, 12), {"connectivity": connectivity, "min_size": 4}
    labels = skerry.label(image, **options).labels
    table = place.measure(image, columns=ANY_AXES, spacing=(2, 1, 0.5), **options)
    assert_agrees(table, labels, None, ANY_AXES[:2], spacing=(2, 1, 0.5))
    euler = [measure.euler_number(each.image, connectivity) for each in measure.regionprops(labels)]
    assert table["euler_number"].tolist() == euler


@seeded
@given(SEEDS, st.sampled_from([(1, 1), (0.4, 1.7)]))
def test_calipers_and_diameters_take_any_spacing(place, seed, spacing):
    image = blobs(seed, 2, 40)
    columns = ["feret_diameter_min", "rotated_box", "feret_diameter_max", "area_convex"]
    table = place.measure(image, columns=columns, spacing=spacing, largest=4)
    labels = skerry.label(image, largest=4).labels
    assert_agrees(table, labels, None, columns[2:], spacing=spacing)
    for row, region in enumerate(measure.regionprops(labels)):
        corners = region.coords[:, None] + np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) - 0.5
        corners = corners.reshape(-1, 2) * spacing
        normals = spatial.ConvexHull(corners).equations[:, :2]
        widths = np.ptp(corners @ normals.T, 0)
        lengths = np.ptp(corners @ (normals[:, ::-1] * [1, -1]).T, 0)
        assert table["feret_diameter_min"][row] == pytest.approx(widths.min())
        y, x, long, short, angle = (table[f"rotated_box-{i}"][row] for i in range(5))
        assert long * short == pytest.approx((widths * lengths).min())
        assert long >= short - 1e-9 and -np.pi / 2 < angle <= np.pi / 2
        turn = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
        assert_allclose(2 * abs((corners - [y, x]) @ turn).max(0), [long, short], 1e-9)


@pytest.mark.parametrize("spacing", [(1, 1), (0.5, 2), (1, 1, 1), (3, 1, 1), (0.5, 1, 2)])
def test_a_balls_boundary(place, spacing):
    radius = 10 * max(spacing)
    steps = np.ix_(*[np.arange(-radius - 2.3, radius + 3, step) for step in spacing])
    ball = sum(step**2 for step in steps) <= radius**2
    size, roundness, true = "perimeter_crofton", "circularity", 2 * np.pi * radius
    if ball.ndim == 3:
        size, roundness, true = "surface_area", "sphericity", 4 * np.pi * radius**2
    table = place.measure(ball, columns=[size, roundness], spacing=spacing)
    assert table[size] == pytest.approx([true], rel=0.02)
    assert table[roundness] == pytest.approx([1], rel=0.04)


def test_a_thin_axis_keeps_its_spacing(place):
    volume = blobs(5, 2)[None] > 0
    areas = [
        place.measure(
            volume.transpose(order), columns="surface_area", spacing=np.take([3, 2, 1], order)
        )
        for order in ([0, 1, 2], [1, 0, 2], [1, 2, 0])
    ]
    for other in areas[1:]:
        assert_allclose(other["surface_area"], areas[0]["surface_area"], 1e-12)


@seeded
@given(
    SEEDS,
    st.sampled_from(["u1", "i2", "u4", "i8", "f2", "f4", "f8"]),
    st.integers(0, 3),
    st.integers(2, 3),
)
def test_intensities_are_scikit_images(place, seed, dtype, channels, axes):
    image, spacing = blobs(seed, axes, 12), (2, 0.5, 3)[:axes]
    shape = (*image.shape, channels) if channels else image.shape
    random = np.random.default_rng(seed)
    intensity = (1 + random.random(shape) * random.choice([2, 100])).astype(dtype)
    columns = [*OF_INTENSITY, "intensity_sum"]
    table = place.measure(image, intensity, columns=columns, spacing=spacing, largest=5)
    labels = skerry.label(image, largest=5).labels
    defaults = ["intensity_mean", "intensity_min", "intensity_max"]
    assert_agrees(table, labels, intensity.astype(float), OF_INTENSITY + defaults, spacing=spacing)
    last = f"-{channels - 1}" if channels else ""
    assert_allclose(
        table["intensity_sum" + last], table["intensity_mean" + last] * table["num_pixels"]
    )


def test_hard_intensities(place):
    image = np.repeat([1, 2, 3, 4], 4)
    values = [1e9 + 1, 1e9 - 1] * 2 + [-np.inf, -3, 5, np.inf] + [1, np.nan, 2, 3] + [-2, 7, -2, -2]
    table = place.measure(image, np.array(values), columns=OF_INTENSITY)
    assert_array_equal(table["intensity_median"], [1e9, 1, np.nan, -2])
    assert_array_equal(table["intensity_std"][:3], [1, np.nan, np.nan])


def test_a_dict_names_its_channels(place):
    image = blobs(3, 2)
    channels = {
        "dapi": (image * 3).astype("u2"),
        "g-fp": np.random.default_rng(0).random(image.shape),
    }
    named = {name: place.put(channel) for name, channel in channels.items()}
    table = skerry.measure(place.put(image), intensity=named, columns=OF_INTENSITY, **place.options)
    for name, channel in channels.items():
        alone = skerry.measure(image, intensity=channel, columns=OF_INTENSITY)
        for column in ("intensity_mean", "intensity_median", "centroid_weighted-1"):
            assert_allclose(place.get(table[f"{column}-{name}"]), alone[column], 1e-12)


@pytest.mark.parametrize("options", [{}, {"split": True, "fill_holes": True}, {"connected": False}])
def test_a_batch_is_its_images(place, options):
    stack = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=(4, 30, 45)), (0, 2, 2))
    classes = np.digitize(stack, [0, 0.2]).astype("u1")
    classes[1] = 0
    options = {"columns": FLAT + OF_INTENSITY, "min_size": 3, **options}
    batch = place.measure(classes, stack, ndim=2, **options)
    parts = [place.put(array) for array in (classes[0], classes[1], classes[2], classes[3, :0])]
    listed = skerry.measure(parts, intensity=parts, **options, **place.options)
    for i, image in enumerate(classes):
        for name, column in skerry.measure(image, intensity=stack[i], **options).items():
            assert_allclose(batch[name][batch["image"] == i], column, 1e-12, 1e-12, err_msg=name)
    assert_allclose(place.get(listed["solidity"]), batch["solidity"][batch["image"] < 3])


def test_labels_come_with_the_columns(place):
    image = blobs(8, 2)
    options = {"measure": True, "columns": "perimeter", "dtype": "uint16"}
    assert_array_equal(place.label(image, **options)[0], skerry.label(image).labels)


def test_threads_agree():
    field = ndimage.gaussian_filter(np.random.default_rng(2).normal(size=(1100, 900)), 3)
    options = {"intensity": field, "threshold": 0, "columns": [*FLAT, *OF_INTENSITY, "rotated_box"]}
    one, many = (skerry.measure(field, threads=threads, **options) for threads in (1, 3))
    for name, column in one.items():
        assert_allclose(many[name], column, 1e-12, err_msg=name)


def test_an_empty_image_has_all_its_columns(place):
    for image in (np.zeros((0, 5), bool), np.zeros((4, 5), bool)):
        table = place.measure(image, image, columns=["rotated_box", "intensity_median"])
        assert {"rotated_box-4", "intensity_median", "area"} <= set(table)
        assert not any(map(len, table.values()))


def test_real_nuclei(place, data):
    for truth in list(np.load(data / "nuclei/dsb2018.npz").values())[::40]:
        intensity = np.random.default_rng(0).random(truth.shape)
        columns = FLAT + ANY_AXES + OF_INTENSITY
        assert_agrees(
            place.measure(truth, intensity, connected=False, columns=columns),
            truth,
            intensity,
            columns,
        )


@pytest.mark.parametrize(
    ("shape", "options", "words"),
    [
        ((4, 4), {"columns": ["perimiter"]}, "'perimiter'; the nearest is perimeter$"),
        ((4, 4), {"columns": ["convex_area"]}, "the nearest is area_convex"),
        ((4, 4, 4), {"columns": ["solidity"]}, "solidity is for images of 2 axes, not 3"),
        ((4, 4), {"columns": ["sphericity"]}, "sphericity is for images of 3 axes"),
        ((4, 4), {"columns": ["intensity_std"]}, "needs an intensity image"),
        ((4, 4), {"columns": ["perimeter"], "spacing": (1, 2)}, "perimeter_crofton takes any"),
        ((4, 4, 4), {"columns": ["euler_number"], "connectivity": 18}, "not 18"),
        ((4, 4), {"intensity": np.ones((4, 4, 0))}, "no channels"),
        ((4, 4), {"intensity": np.ones((4, 4, 1025))}, "1024 channels"),
        ((4, 4), {"intensity": np.ones((3, 4, 4))}, "shape"),
        ((4, 4), {"intensity": {"a,b": np.ones((4, 4))}}, "comma"),
        ((4, 4), {"intensity": {"a" * 24: np.ones((4, 4))}}, "1 to 23 bytes"),
        ((4, 4), {"intensity": {"a": np.ones((4, 4)), "b": np.ones(4)}}, "differ in shape"),
    ],
)
def test_bad_input(shape, options, words):
    with pytest.raises(ValueError, match=words):
        skerry.measure(np.ones(shape, bool), **options)
