"""However a program is linked, the functions without _Ctx are Skerry's and run on NPP's stream."""

import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CC = ["cc", "-fPIC", *(f"-I{ROOT / name}" for name in ["include", "compat/npp", "tests/interop"])]
LABELLING = [
    f"nppiLabelMarkersUF{batch}_{types}_C1R{advanced}"
    for types in ["8u32u", "16u32u", "32u"]
    for batch, advanced in [("", ""), ("Batch", ""), ("Batch", "_Advanced")]
]
COMPRESSING = [
    f"nppiCompressMarkerLabelsUF{form}"
    for form in ["_32u_C1IR", "Batch_32u_C1IR", "Batch_32u_C1IR_Advanced"]
]


@pytest.fixture(scope="module")
def npp(tmp_path_factory):
    """A folder with a fake NPP, whose own labelling functions do nothing."""
    folder = tmp_path_factory.mktemp("npp")
    (folder / "nppif.c").write_text(
        "".join(f"int {name}() {{ return 7; }}\n" for name in LABELLING)
    )
    for name, source in [("nppc", HERE / "fake_nppc.c"), ("nppif", "nppif.c")]:
        shared = f"lib{name}.so.12"
        for command in [
            [*CC, "-c", source, "-o", f"{name}.o"],
            ["ar", "rcs", f"lib{name}_static.a", f"{name}.o"],
            ["cc", "-shared", f"{name}.o", f"-Wl,-soname,{shared},--default-symver", "-o", shared],
        ]:
            subprocess.check_call(command, cwd=folder)
        (folder / f"lib{name}.so").symlink_to(shared)
    return folder


@pytest.mark.parametrize(
    ("libraries", "how"),
    [
        ("-lskerry_npp -lskerry -lnppif -lnppc", "linked"),
        ("-lskerry_npp -lskerry -lnppif_static -lnppc_static", "linked"),
        ("-l:libskerry_npp.a -l:libskerry.a -lnppif_static -lnppc_static -lm", "linked"),
        ("-l:libskerry_npp.a -l:libskerry.a -lnppif -lnppc -lm", "linked"),
        ("-lskerry -lnppif -lnppc", "preloaded"),
        ("-lskerry -lnppif -lnppc -shared", "preloaded for a plug-in"),
    ],
)
def test_the_current_stream_is_found(build, simulated, npp, tmp_path, libraries, how):
    if not any(build.glob("src/*.fatbin")):
        pytest.skip("this build has no kernels")
    program, folders = tmp_path / "program", [build, build / "sim", npp]
    search = [flag for folder in folders for flag in (f"-L{folder}", f"-Wl,-rpath,{folder}")]
    link = [*search, *libraries.split(), "-l:libcuda.so.1", "-pthread", "-ldl"]
    subprocess.check_call([*CC, HERE / "set_stream.c", *link, "-o", program])
    preload = {"LD_PRELOAD": str(build / "libskerry_npp.so")} if "preloaded" in how else {}
    load = [sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1]).main()"]
    command = [*load, program] if "plug-in" in how else [program]
    assert subprocess.check_output(command, env=simulated | preload).split() == [b"0", b"-5"]


def test_every_form_is_exported(build):
    library = ctypes.CDLL(str(build / "libskerry_npp.so"))
    for name in LABELLING + COMPRESSING:
        assert hasattr(library, name) and hasattr(library, name + "_Ctx"), name
