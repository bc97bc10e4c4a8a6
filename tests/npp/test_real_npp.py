"""Labels pass between Skerry's functions and NPP's own, on a real GPU."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def nvcc(gpu):
    found = shutil.which("nvcc")
    if not found or not (Path(found).resolve().parents[1] / "include/npp.h").exists():
        pytest.skip("needs nvcc and NPP")
    return found


@pytest.mark.parametrize(
    ("libraries", "preloaded"),
    [
        ("-lskerry_npp -lnppif -lnppc", False),
        ("-lskerry_npp -lnppif_static -lnppc_static -lculibos", False),
        ("-l:libskerry_npp.a -l:libskerry.a -lnppif_static -lnppc_static -lculibos", False),
        ("-lnppif -lnppc", True),
    ],
)
def test_a_program_that_mixes_both(nvcc, build, data, tmp_path, libraries, preloaded):
    source, program = Path(__file__).with_name("with_real_npp.c"), tmp_path / "program"
    search = [f"-L{build}", f"-Xlinker=-rpath={build}"]
    subprocess.check_call([nvcc, source, *search, *libraries.split(), "-o", program])
    preload = {"LD_PRELOAD": str(build / "libskerry_npp.so")} if preloaded else {}
    command = [program, data / "npp/CT_skull_512x512_8u.raw"]
    result = subprocess.run(command, env=os.environ | preload, capture_output=True, text=True)
    assert result.stdout == "regions 407\nsegments 415\n"


def test_npps_contours_of_our_labels_are_those_of_its_own(nvcc, build, tmp_path):
    source, program = Path(__file__).with_name("with_real_npp.c"), tmp_path / "program"
    subprocess.check_call([nvcc, source, "-lnppif", "-lnppc", "-o", program])
    ours, theirs = (
        subprocess.check_output(program, env=os.environ | preload, text=True)
        for preload in [{"LD_PRELOAD": str(build / "libskerry_npp.so")}, {}]
    )
    assert ours == theirs
    assert ours.startswith("regions 17\n")
    assert ours.count("contour") == 16
    assert "contour 0 " not in ours
