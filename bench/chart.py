"""Draws the README's chart from the tables of docs/performance.md, as docs/speed.svg."""

from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"

# A title, the first cell of its row, the columns to draw, and the unit.
PANELS = [
    ("An 8192x8192 mask on an H100", "blobs-8k", ["Skerry", "CV-CUDA", "CuPy", "NPP"], "µs"),
    ("A 512^3 volume on an H100", "blobs-512^3", ["Skerry", "CV-CUDA", "CuPy"], "µs"),
    ("A tissue mask on one CPU core", "tissue_ihc", ["Skerry", "OpenCV"], "Mpixel/s"),
]
WIDTH, LEFT, LONGEST_BAR, ROW = 640, 80, 440, 22


def find_row(name: str) -> dict[str, str]:
    """The first row of any table that starts with `name`."""
    header: list[str] = []
    for line in (DOCS / "performance.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        header = (header or cells) if cells else []
        if cells[:1] == [name]:
            return dict(zip(header, cells, strict=True))
    raise KeyError(name)


def draw() -> str:
    shapes, y = [], 4
    for title, name, columns, unit in PANELS:
        row = find_row(name)
        values = [float(row[column]) for column in columns]
        times = values if unit == "µs" else [1 / value for value in values]
        shapes.append(f'<text x="10" y="{(y := y + ROW)}" font-weight="bold">{title}</text>')
        for column, time in zip(columns, times, strict=True):
            y += ROW
            length = LONGEST_BAR * time / max(times)
            colour = "#0b7285" if column == "Skerry" else "#adb5bd"
            shapes += [
                f'<text x="10" y="{y}">{column}</text>',
                f'<rect x="{LEFT}" y="{y - 13}" width="{length:.1f}" height="16" fill="{colour}"/>',
                f'<text x="{LEFT + length + 6:.1f}" y="{y}">{row[column]} {unit}</text>',
            ]
        y += ROW // 2
    shapes.append(
        f'<text x="10" y="{y + ROW}" fill="#666">Bars show time: shorter is faster.</text>'
    )
    height = y + ROW + 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
            ' font-family="sans-serif" font-size="14">',
            f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    (DOCS / "speed.svg").write_text(draw())
