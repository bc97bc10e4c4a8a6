"""The docs agree with the code: their Python examples, their table of columns and their links."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/comparing.md",
        "docs/outlines.md",
        "docs/distances.md",
        "docs/migration.md",
        "docs/python.md",
        "docs/large-data.md",
    ],
)
def test_examples(page):
    pytest.importorskip("cc3d")
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    exec(compile("\n".join(blocks), page, "exec"), {})


def test_the_table_of_columns_is_the_list():
    source = """
        #include "table/column_list.h"
        #define ROW(name, type, cells, when, needs, value, meaning) name type cells when meaning
        SK_COLUMNS(ROW)
    """
    command = ["cc", "-E", "-P", "-I", ROOT / "src", "-"]
    expanded = subprocess.check_output(command, input=source, text=True)
    columns = re.findall(r'(\w+) (\w+) (\w+) (\w+) "(.*?)"', expanded)
    assert len(columns) == expanded.count('"') / 2 > 0
    types = {"WHOLE": "int64", "LABEL": "int64", "REAL": "float64", "FLAG": "bool"}
    types["VALUE"] = "The input's"
    table = "| Column | Type | When | Meaning |\n| --- | --- | --- | --- |\n"
    for name, kind, cells, when, meaning in columns:
        title = f"`{name}`" if cells == "ONE" else f"`{name}-0`.."
        words = when.capitalize().replace("_", " ").replace("2d", "2D").replace("3d", "3D")
        table += f"| {title} | {types[kind]} | {words} | {meaning} |\n"
    assert f"\n{table}\n" in (ROOT / "docs/labelling.md").read_text(), f"it should hold\n{table}"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_links():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"
