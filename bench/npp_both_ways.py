"""Builds npp_program.c against NPP, runs it with and without Skerry, and compares the two.

Usage: python bench/npp_both_ways.py [FOLDER OF libskerry_npp.so]. The files are SKERRY_DATA's npp/.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from report import print_heading, print_row


def run(program: Path, **settings: str) -> dict[str, str]:
    data = os.environ.get("SKERRY_DATA")
    arguments = []
    for path in sorted(Path(data, "npp").glob("*.raw")) if data else []:
        arguments += [str(path), *re.findall(r"_(\d+)x(\d+)_", path.name)[0]]
    output = subprocess.check_output([program, *arguments], env=os.environ | settings, text=True)
    return dict(line.split("\t") for line in output.splitlines())


def main() -> None:
    libraries = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve()
    with tempfile.TemporaryDirectory() as folder:
        plain, linked = Path(folder, "plain"), Path(folder, "linked")
        build = ["nvcc", "-O2", str(Path(__file__).with_name("npp_program.c"))]
        ahead = [f"-L{libraries}", f"-Xlinker=-rpath={libraries}", "-lskerry_npp"]
        subprocess.check_call([*build, "-o", plain, "-lnppif"])
        subprocess.check_call([*build, "-o", linked, *ahead, "-lnppif"])
        npp, skerry = run(plain), run(linked)
        preloaded = run(plain, LD_PRELOAD=str(libraries / "libskerry_npp.so"))

    print_heading("One program, run three ways", ["", "NPP", "Linked with Skerry", "Preloaded"])
    alike = [key for key in npp if key.startswith("same:")]
    differing = [key for key in alike if not npp[key] == skerry[key] == preloaded[key]]
    for key in npp:
        if key in differing or key not in alike:
            print_row([key, npp[key], skerry[key], preloaded[key]])
    print(f"\n{len(alike) - len(differing)} of {len(alike)} results that should agree do")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
