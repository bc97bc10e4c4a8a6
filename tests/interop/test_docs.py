"""The Python examples in the docs run, with their assertions."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/migration.md", "docs/python.md", "docs/large-data.md"]
)
def test_examples(page):
    pytest.importorskip("cc3d")
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    assert blocks
    exec(compile("\n".join(blocks), page, "exec"), {})
