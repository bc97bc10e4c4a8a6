"""--device, with the simulated driver."""

from pathlib import Path

import nibabel
import numpy as np

from cli import reference


def save_images(count, type_=np.uint8):
    random = np.random.default_rng(count)
    images = [random.integers(0, 3, (9 + i, 40 - 3 * i)).astype(type_) for i in range(count)]
    for i, image in enumerate(images):
        np.save(f"{np.dtype(type_).name}_{i}.npy", image)
    return images


def test_files_of_one_type_are_one_batch(skerry, build, gpu):
    save_images(5)
    save_images(2, np.int16)
    skerry.path = build / "tests/skerry_watched"
    assert skerry("label", ".", "-q", "--device", "cuda", env=gpu).stderr == "cuda 5\ncuda 2\n"
    assert skerry("label", ".", "-q", env=gpu).stderr == "cpu 1\n" * 7


def test_results_equal_the_cpus(skerry, gpu):
    images = save_images(2, np.int16) + save_images(3)
    lines = skerry.json(".", "--device", "cuda:0", "-o", "out", env=gpu)
    for line, image in zip(lines, images, strict=True):
        assert line["device"] == "cuda:0"
        assert np.array_equal(np.load(Path("out", line["file"])), reference.label(image))
    table = ["label", ".", "--stats", "-", "--intensity", "self"]
    assert skerry(*table, "--device", "cuda", env=gpu).stdout == skerry(*table).stdout


def test_each_file_of_a_batch_keeps_its_spacing(skerry, gpu):
    for size in 1, 2, 3:
        volume = np.ones((2, 2, 2), np.uint8)
        nibabel.Nifti1Image(volume, np.diag([size, 1, 1, 1])).to_filename(f"{size}.nii")
    rows = skerry("label", ".", "--stats", "-", "--device", "cuda", env=gpu).stdout.split()
    assert [row.split(",")[2] for row in rows] == ["area", "8", "16", "24"]


def test_one_file_does_not_fail_its_batch(skerry, gpu):
    images = save_images(3)
    np.save("uint8_1_volume.npy", np.ones((2, 2, 2), np.uint8))
    Path("uint8_2_damaged.npy").touch()
    counts = skerry.counts(".", "--device", "cuda", "--connectivity", 4, env=gpu, status=1)
    assert counts == [reference.label(image, connectivity=1).max() for image in images]


def test_a_missing_gpu_is_one_error(skerry, simulated):
    save_images(3)
    assert "cuda:9" in skerry.error(".", "--device", "cuda:9", env=simulated)
