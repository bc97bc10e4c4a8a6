"""--outlines, as GeoJSON and as COCO."""

import json
import os
import resource
from pathlib import Path

import numpy as np
import pyogrio.raw
import pytest
import rasterio.features
import shapely
import tifffile
from pycocotools.coco import COCO
from rasterio import Affine

from cli import reference

pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")  # in pycocotools
AS_COCO = ["--outline-format", "coco"]


@pytest.fixture
def classes(skerry):
    """Noise of three classes, with holes and diagonal contacts. It is saved as in.npy."""
    values = np.random.default_rng(1).choice([0, 2, 3, 7], (23, 31), p=[0.3, 0.5, 0.1, 0.1])
    np.save("in.npy", values.astype(np.uint8))
    return values.astype(np.uint8)


def load(path):
    return json.loads(Path(path).read_text("utf-8"), parse_constant=pytest.fail)


def features(skerry, *arguments):
    skerry("label", *arguments, "--outlines", "out.geojson")
    return load("out.geojson")["features"]


def coco(skerry, *arguments, **options):
    skerry("label", *arguments, "--outlines", "out.json", *AS_COCO, **options)
    return COCO("out.json")


def polygons(found):
    return [shapely.geometry.shape(feature["geometry"]) for feature in found]


def burn(shapes, size, **options):
    assert shapely.is_valid(shapes).all()
    for part in shapely.get_parts(shapes):
        assert part.exterior.is_ccw
        assert not any(hole.is_ccw for hole in part.interiors)
    return rasterio.features.rasterize(
        [(shape, n) for n, shape in enumerate(shapes, 1)], size, dtype="int32", **options
    )


def paint(dataset, image_id=1):
    found = dataset.imgToAnns[image_id]
    return sum(dataset.annToMask(each).astype(int) * n for n, each in enumerate(found, 1))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--connectivity 4",
        "--wrap 0,1",
        "--binary --split",
        "--fill-holes --keep area=3:",
        "--threshold 2 --largest 3",
    ],
)
def test_both_formats_give_the_labels_back(skerry, classes, options):
    labels = skerry.labels("in.npy", *options.split())
    found = features(skerry, "in.npy", *options.split())
    assert np.array_equal(burn(polygons(found), labels.shape), labels)
    assert np.array_equal(paint(coco(skerry, "in.npy", *options.split())), labels)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--min-size 100",
        "--largest 2",
        "--fill-holes",
        "--keep value=3:",
        "--binary",
        "--values 3 --min-size 500",
        "--values 2 --fill-holes --min-size 100",
        "--background 3",
        "--wrap 0,1",
    ],
)
def test_instances_have_the_pixels_of_their_rows(skerry, classes, options):
    arguments = ["in.npy", "--instances", *options.split()]
    found = features(skerry, *arguments)
    labels = burn(polygons(found), classes.shape)
    assert np.bincount(labels.ravel())[1:].tolist() == reference.column(skerry, "area", *arguments)
    for n, feature in enumerate(found, 1):
        inside = classes[labels == n]
        assert options == "--binary" or np.unique(inside)[-1] == feature["properties"]["value"]
    dataset = coco(skerry, *arguments)
    assert np.array_equal(paint(dataset), labels)
    assert dataset.getCatIds() == [1]


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("int64", [-(2**62), 1 - 2**62, 5]),
        ("uint64", [1, 2**64 - 2, 2**64 - 1]),
        ("float32", [-2, 0.25, 0.5]),
    ],
)
def test_instances_of_any_value(skerry, dtype, values):
    order = np.array([[2, 0, 1, 0, 2]])
    np.save("in.npy", np.array(values, dtype)[order])
    found = features(skerry, "in.npy", "--instances", "--by-value")
    assert [each["properties"]["value"] for each in found] == values
    assert np.array_equal(burn(polygons(found), order.shape), order + 1)


def test_properties_are_the_table(skerry, classes):
    stack = np.stack([0 * classes, classes, 0 * classes, classes[::-1]])
    metadata = {"axes": "TYX", "unit": "um"}
    tifffile.imwrite("in.tif", stack, imagej=True, resolution=(3, 3), metadata=metadata)
    light = np.random.default_rng(2).normal(size=stack.shape) * 1e-5
    light[1, :3], light[3, :3] = np.nan, -np.inf
    np.save("light.npy", light)
    arguments = ["in.tif", "--slices", "--moments", "--columns", "solidity"]
    arguments += ["--intensity", 'a"\\b=light.npy', "--intensity", "self"]
    words = {"True": True, "False": False, "um": "um", "in.tif": "in.tif"}
    words |= dict.fromkeys(["nan", "-nan", "inf", "-inf"])
    expected = [
        {name: words[cell] if cell in words else float(cell) for name, cell in row.items()}
        for row in reference.rows(skerry, *arguments)
    ]
    assert [feature["properties"] for feature in features(skerry, *arguments)] == expected
    assert {row["image"] for row in expected} == {1, 3}
    assert expected[0]['intensity_mean-a"\\b'] is None


def test_slices_and_frames_have_their_planes(skerry):
    tifffile.imwrite(
        "in.tif", np.ones((2, 3, 4, 5), np.uint8), imagej=True, metadata={"axes": "TZYX"}
    )
    planes = [each["geometry"].get("plane") for each in features(skerry, "in.tif", "--slices")]
    assert planes == [None, *({"c": -1, "z": n % 3, "t": n // 3} for n in range(1, 6))]


@pytest.mark.parametrize("pixel_is", ["Area", "Point"])
@pytest.mark.parametrize(
    ("system", "transform"),
    [
        (32633, Affine(0.3, 0, 500000.1, 0, -0.3, 4e6)),
        (4326, Affine(1e-4, 0, -0.001, 0, -1e-4, 51.5)),
        (4269, Affine(0.01, 0, -100, 0, 0.01, 40)),
        (3857, Affine(-2, 0, 0, 0, -2, 0)),
        (2263, Affine(1.8, 1.3, 1e6, 0.8, -2.7, 2e5)),
    ],
)
def test_gdal_burns_a_map_back(skerry, classes, system, transform, pixel_is):
    reference.save_geotiff("in.tif", classes, crs=f"EPSG:{system}", transform=transform)
    with rasterio.open("in.tif", "r+") as file:
        file.update_tags(AREA_OR_POINT=pixel_is)
    with rasterio.open("in.tif") as file:
        transform = file.transform
    skerry("label", "in.tif", "--outlines", "out.geojson")
    about, _, shapes, columns = pyogrio.raw.read("out.geojson")
    assert about["crs"] == f"EPSG:{system}"
    assert columns[list(about["fields"]).index("label")].tolist() == [*range(1, len(shapes) + 1)]
    shapes = shapely.from_wkb(shapes)
    assert np.array_equal(
        burn(shapes, classes.shape, transform=transform), reference.label(classes)
    )
    pixels = np.array(
        rasterio.transform.rowcol(transform, *shapely.get_coordinates(shapes).T, op=float)
    )
    assert np.allclose(pixels, pixels.round(), rtol=0, atol=1e-6)


def test_a_negative_scale_flips_the_map(skerry, classes):
    tags = [(33550, "d", 3, (2, -3, 0)), (33922, "d", 6, (1, 1, 0, 100, 200, 0))]
    tifffile.imwrite("in.tif", classes, extratags=tags)
    shapes = polygons(features(skerry, "in.tif"))
    burnt = burn(shapes, classes.shape, transform=Affine(2, 0, 98, 0, 3, 197))
    assert np.array_equal(burnt, reference.label(classes))


def test_notes_say_what_the_coordinates_lack(skerry, classes):
    reference.save_geotiff("in.tif", classes, crs="+proj=laea +lat_0=12 +lon_0=34")
    assert "no EPSG code" in skerry("label", "in.tif", "--outlines", "a.json").stderr
    assert "crs" not in load("a.json")
    assert polygons(load("a.json")["features"])[0].bounds[0] >= 5e5
    tifffile.imwrite("turned.tif", classes, extratags=[(274, "H", 1, 6)])
    assert "orientation" in skerry("label", "turned.tif", "--outlines", "a.json").stderr
    assert polygons(load("a.json")["features"]) == polygons(features(skerry, "in.npy"))


@pytest.mark.parametrize("scale", [0, np.nan, 1e308])
def test_a_map_without_a_place_is_refused(skerry, classes, scale):
    tags = [(33550, "d", 3, (scale, 1, 0)), (33922, "d", 6, (0,) * 6)]
    tifffile.imwrite("in.tif", classes, extratags=tags)
    assert "GeoTIFF tags" in skerry.error("in.tif", "--spacing", 1, "--outlines", "out.geojson")
    assert sorted(os.listdir()) == ["in.npy", "in.tif"]


def test_coco_has_all_inputs_but_those_that_fail(skerry, classes):
    np.save("empty.npy", np.zeros((4, 5), np.uint8))
    np.save("stack.npy", np.stack([classes == 2, classes[::-1]]))
    arguments = ["in.npy", "missing.npy", "empty.npy", "stack.npy", "--slices"]
    dataset = coco(skerry, *arguments, "--threads", 1, status=1)
    assert [(*image.values(),) for image in dataset.dataset["images"]] == [
        (1, "in.npy", 31, 23),
        (2, "empty.npy", 5, 4),
        (3, "stack.npy", 0, 31, 23),
        (4, "stack.npy", 1, 31, 23),
    ]
    assert dataset.getCatIds() == [1, 2, 3, 7]
    assert list(dataset.anns) == [*range(1, len(dataset.dataset["annotations"]) + 1)]
    assert np.array_equal(paint(dataset, 4), reference.label(classes[::-1]))
    for each in dataset.imgToAnns[1]:
        y, x = np.nonzero(dataset.annToMask(each))
        assert each["bbox"] == [x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1]
        assert (each["area"], each["iscrowd"]) == (len(x), 0)
        assert set(classes[y, x]) == {each["category_id"]}
    assert coco(skerry, *arguments, "--threads", 4, status=1).dataset == dataset.dataset


def test_a_mask_has_one_category(skerry, mask):
    np.save("in.npy", mask * np.uint8(255))
    dataset = coco(skerry, "in.npy")
    assert dataset.dataset["categories"] == [{"id": 1, "name": "object"}]
    assert {each["category_id"] for each in dataset.anns.values()} == {1}
    np.save("in.npy", mask * 0.5)
    assert "category" in skerry.error("in.npy", "--by-value", "--outlines", "a.json", *AS_COCO)
    assert not Path("a.json").exists()


def test_long_outputs_are_whole(skerry):
    values = np.zeros((460, 460), bool)
    values[:-20:2, ::2] = True
    values[-10] = values[-9, ::2] = True
    np.save("in.npy", values)
    areas = reference.column(skerry, "area", "in.npy")
    assert [each["properties"]["area"] for each in features(skerry, "in.npy")] == areas
    assert [each["area"] for each in coco(skerry, "in.npy").anns.values()] == areas
    np.save("in.npy", np.indices((300, 300)).sum(0) % 2)
    assert [each.area for each in polygons(features(skerry, "in.npy"))] == [45000]


@pytest.mark.parametrize("shape", [(4, 5), (0, 5), (0, 4, 5)])
def test_an_empty_mask_gives_empty_files(skerry, shape):
    np.save("in.npy", np.zeros(shape, bool))
    assert features(skerry, "in.npy", "--slices") == []
    assert pyogrio.read_info("out.geojson")["features"] == 0
    dataset = coco(skerry, "in.npy", "--slices")
    assert (len(dataset.imgs), len(dataset.anns)) == (len(shape) == 2, 0)


@pytest.mark.parametrize(
    ("name", "spelled"), [('é"\\\n\x01.npy', None), (os.fsdecode(b'\xff".npy'), '\\xff".npy')]
)
def test_names_stay_text(skerry, classes, name, spelled):
    os.rename("in.npy", name)
    found = features(skerry, name, "--intensity", f"{name}=self")[0]["properties"]
    assert found["file"] == (spelled or name)
    assert sum(key.startswith("intensity_mean-") for key in found) == 1
    assert coco(skerry, name).imgs[1]["file_name"] == (spelled or name)


def test_a_volume_fails_alone(skerry, classes):
    np.save("volume.npy", np.ones((3, 4, 5), bool))
    message = skerry.error("volume.npy", "in.npy", "--outlines", "out", "-o", "out", "-q")
    assert "volume.npy: --outlines takes 2D images, and it is a volume; --slices" in message
    assert sorted(os.listdir("out")) == ["in.geojson", "in.npy"]


@pytest.mark.parametrize(
    ("path", "options"), [("out.json", []), ("out.json", AS_COCO), ("out/in.geojson", [])]
)
def test_only_unedited_outlines_are_replaced(skerry, classes, path, options):
    arguments = ["in.npy", "--outlines", path.removesuffix("in.geojson"), *options]
    for _ in range(2):
        skerry("label", *arguments)
    edited = Path(path).read_text().replace("in.npy", "mine")
    Path(path).write_text(edited)
    assert "--overwrite" in skerry.error(*arguments, status=2)
    assert Path(path).read_text() == edited
    skerry("label", *arguments, "--overwrite")
    assert Path(path).read_text() != edited


@pytest.mark.parametrize("options", [[], AS_COCO])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
def test_a_full_disk_keeps_the_earlier_file(skerry, classes, options, share):
    arguments = ["in.npy", "-q", "--outlines", "out.json", *options]
    skerry("label", *arguments)
    before = Path("out.json").read_bytes()
    limits = [int(share * len(before))] * 2
    message = skerry.error(
        *arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    )
    assert "could not write out.json: File too large" in message
    assert Path("out.json").read_bytes() == before
    assert sorted(os.listdir()) == ["in.npy", "out.json"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--outline-format coco", "--outline-format needs --outlines"),
        ("--outlines a.json --outline-format wkt", "geojson or coco"),
        ("--outlines a.json --memory 1GiB", "one of --outlines and --memory"),
        ("--outlines a.json --ndim 3", "2D"),
        ("--outlines a.png", "named like an image"),
        ("--outlines -", "standard output"),
        ("--outlines a.geojson in.npy", "names a folder"),
        ("--outlines a/ --outline-format coco", "one file"),
        ("--outlines a.json --outline-format coco --columns solidity", "needs --stats"),
        ("--outlines a.json --outline-format coco --intensity self", "--intensity is given"),
        ("--outlines a.json --outline-format coco --spacing 2", "--spacing needs"),
        ("--outlines a.json --outline-format coco --stats a.json", "both"),
        ("--overlay a/ --preview a/", "both"),
        ("--overlay a.tif", "must end in .png"),
    ],
)
def test_wrong_usage(skerry, classes, options, words):
    assert words in skerry.error("in.npy", *options.split(), status=2)
    assert os.listdir() == ["in.npy"]
