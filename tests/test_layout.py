"""The source follows docs/architecture.md: includes point one way, and files state their job."""

import ast
import graphlib
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
C_FILES = (".c", ".h", ".cu", ".cuh")
PRODUCT = ["src", "formats", "cli", "compat", "python"]

# Each layer, and those that it builds on. It may include them, and whatever they may.
BUILDS_ON = {
    "src/os": [],
    "src/core": ["src/os"],
    "src/device": ["src/core"],
    "src/schedule": ["src/device"],
    "src/image": ["src/schedule"],
    "src/table": ["src/image"],
    "src/runs": ["src/table"],
    "src/blocks": ["src/runs"],
    "src/shapes": ["src/table"],
    "src/select": ["src/runs", "src/shapes"],
    "src/ops": ["src/blocks", "src/select"],
    **{f"src/{name}": ["src/schedule"] for name in ["sum", "gemv", "probe", "interop"]},
    "formats": [],
    "cli/options": ["formats"],
    "cli/inputs": ["cli/options"],
    "cli/outputs": ["cli/inputs"],
    "cli/pipeline": ["cli/outputs"],
    "cli/reports": ["cli/outputs"],
    "cli/commands": ["cli/pipeline", "cli/reports"],
    "cli": ["cli/commands"],
    "python": ["formats"],
    "compat": [],
    "examples": [],
}

# Those of C itself, of the compiler and of CUDA, less the ones that are about the system.
PORTABLE_HEADERS = re.compile(
    r"(assert|ctype|errno|fenv|float|inttypes|limits|math|string|\w+intrin|cooperative_groups"
    r"|std(align|arg|atomic|bool|def|int|io|lib))\.h"
)


def sources(folder, suffixes=C_FILES):
    found = sorted(path for path in folder.rglob("*") if path.suffix in suffixes)
    assert found
    return found


def includes(path, root):
    """The files that a C file includes, apart from the public header and the system's."""
    for name in re.findall(r'^\s*#\s*include "(.*)"', path.read_text(), re.M):
        # The simulated driver puts its own primitives in place of CUDA's.
        if name not in ("skerry.h", "sim_primitives.h"):
            folders = [path.parent, root / path.relative_to(root).parts[0], root]
            found = [folder / name for folder in folders if (folder / name).exists()]
            assert found, f"{path} includes {name}, which is out of its sight"
            yield found[0].resolve()


def imports(path, root):
    """The package's modules that a Python file imports, anywhere in it."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            choices = [[root / "python" / item.name.replace(".", "/")] for item in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if node.level else root / "python"
            base /= (node.module or "").replace(".", "/")
            choices = [[base / item.name, base] for item in node.names]
        else:
            continue
        for modules in choices:
            files = [Path(f"{m}{end}") for m in modules for end in (".py", ".pyi", "/__init__.py")]
            yield from [file for file in files if file.exists()][:1]


def exported_names(path):
    """The functions that a file declares or defines for other files."""
    text = re.sub(r"SK_SIZED\((\w+)\)", r"\1", path.read_text())
    return set(re.findall(r"^(?!static|typedef|SK_INLINE)\w[\w *]*[ *](\w+)\(", text, re.M))


def dependencies(root, folder):
    """What each file of a folder depends on. A header depends on the files that implement it."""
    graph = {path: set(includes(path, root)) for path in sources(root / folder)}
    headers = {path: exported_names(path) for path in graph if path.suffix == ".h"}
    for path in sources(root / folder, [".c"]):
        defined = exported_names(path)
        for header, declared in headers.items():
            if header == path.with_suffix(".h") or defined & declared:
                graph[path].discard(header)
                graph[header].add(path)
    return graph | {path: set(imports(path, root)) for path in (root / folder).rglob("*.py")}


def layer_of(path, root):
    folders = [folder.as_posix() for folder in path.relative_to(root).parents]
    layers = [folder for folder in folders if folder in BUILDS_ON]
    assert layers, f"{path} is in no layer"
    return layers[0]


def below(layer):
    return {layer}.union(*map(below, BUILDS_ON[layer]))


def check_layers(root):
    for folder in [*PRODUCT, "examples"]:
        for path in sources(root / folder):
            for target in includes(path, root):
                allowed = below(layer_of(path, root))
                assert layer_of(target, root) in allowed, f"{path} includes {target}, not below it"


def check_operations_apart(root):
    """One may run another's back ends, through the header that has that one's name."""
    operations = root / "src/ops"
    for path in sources(operations):
        for target in includes(path, root):
            is_others = target.parent.parent == operations and target.parent != path.parent
            is_main = target.stem == target.parent.name
            assert is_main or not is_others, f"{path} includes {target}, within another operation"


def check_system_headers(root):
    for path in sources(root / "src"):
        for name in re.findall(r"^\s*#\s*include <(.*)>", path.read_text(), re.M):
            allowed = PORTABLE_HEADERS.fullmatch(name) or layer_of(path, root) == "src/os"
            assert allowed, f"{path} includes {name}, of the system"


def check_circles(root):
    """The layers rule out a circle that leaves its top folder."""
    for folder in PRODUCT:
        try:
            graphlib.TopologicalSorter(dependencies(root, folder)).prepare()
        except graphlib.CycleError as error:
            files = " -> ".join(str(path.relative_to(root)) for path in reversed(error.args[1]))
            raise AssertionError(f"a circle: {files}") from None


def check_opening_lines(root):
    for folder in [*PRODUCT, "examples", "tests", "bench"]:
        for path in sources(root / folder, (*C_FILES, ".py")):
            assert path.read_text().startswith(("//", "/*", '"""')), f"{path} states no job"


@pytest.mark.parametrize(
    "check",
    [
        check_layers,
        check_operations_apart,
        check_system_headers,
        check_circles,
        check_opening_lines,
    ],
)
def test_layout(check):
    check(ROOT)


@pytest.mark.parametrize(
    ("check", "file", "line", "complaint"),
    [
        (check_layers, "src/os/pages.c", '#include "core/status.h"', "not below"),
        (check_layers, "src/sum/sum.c", '#include "image/plan.h"', "not below"),
        (check_layers, "src/new/new.c", '#include "core/status.h"', "no layer"),
        (check_layers, "formats/npy.c", '#include "cli/options/sizes.h"', "not below"),
        (check_layers, "cli/main.c", '#include "../src/core/status.h"', "not below"),
        (check_layers, "cli/main.c", '#include "core/status.h"', "out of its sight"),
        (check_operations_apart, "src/ops/new/cpu.c", '#include "ops/clean/rims.h"', "another"),
        (check_system_headers, "src/core/pool.c", "#include <unistd.h>", "of the system"),
        # Through headers, through a header's own file, and through another that implements it.
        (check_circles, "src/core/basics.h", '#include "core/index.h"', "circle.*index.h"),
        (check_circles, "formats/failure.c", '#include "formats/files.h"', "circle.*failure.c"),
        (check_circles, "formats/npy.c", '#include "formats/formats.h"', "circle.*npy.c"),
        (check_circles, "python/skerry/_devices.py", "import skerry", "circle.*_devices.py"),
        (check_circles, "python/skerry/_devices.py", "from . import label", "circle.*_devices.py"),
        (check_opening_lines, "formats/new.c", "int number;", "states no job"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, check, file, line, complaint):
    for folder in [*PRODUCT, "examples"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    with (tmp_path / file).open("a") as planted:
        print(line, file=planted)
    with pytest.raises(AssertionError, match=complaint):
        check(tmp_path)
