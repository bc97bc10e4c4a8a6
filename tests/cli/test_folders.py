"""Many files: their order, their names, and what the user sees meanwhile."""

import os
import pty
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def dots(count):
    row = np.zeros((1, 2 * count + 1), bool)
    row[0, 1::2] = True
    return row


@pytest.mark.parametrize("threads", [1, 7])
def test_natural_order(skerry, threads):
    counts = list(range(600))  # more than are in progress at a time
    for count in counts:
        np.save(f"frame{count}.npy", dots(count))
    assert skerry.counts(".", "--threads", threads) == counts
    assert skerry.counts(*sorted(os.listdir()), "--threads", threads) == counts


def test_a_chosen_order_stays(skerry):
    names = [f"{count}.npy" for count in (2, 10, 1)]
    for name in names:
        np.save(name, dots(int(name[:-4])))
    assert skerry.counts(*names) == [2, 10, 1]
    assert skerry.counts("--files-from", "-", input="\ufeff" + "\r\n".join(names)) == [2, 10, 1]


def test_clutter_is_skipped_with_one_note(skerry):
    os.makedirs("in/nested")
    assert "no images" in skerry("label", "in", status=1).stderr
    Image.fromarray(dots(3)).save("in/a.png")
    for name in ("._a.png", ".DS_Store", "Thumbs.db", "notes.txt"):
        Path("in", name).write_text("clutter")
    done = skerry("label", "in/")
    assert done.stdout == "in/a.png: 3 components\n"
    (note,) = done.stderr.splitlines()
    assert "and 4 more" in note


def test_output_folders(skerry):
    Image.fromarray(dots(1)).save("a.b.PNG")
    np.save("c.npy", dots(2))
    skerry("label", "a.b.PNG", "c.npy", "-o", "new/labels", "--preview", "previews")
    assert sorted(os.listdir("new/labels")) == ["a.b.tif", "c.npy"]
    assert sorted(os.listdir("previews")) == ["a.b.png", "c.png"]
    skerry("label", "c.npy", "-o", "one/", "--format", "nii.gz")
    assert os.listdir("one") == ["c.nii.gz"]
    assert "names a folder" in skerry.error("a.b.PNG", "c.npy", "-o", "x.png", status=2)
    assert "must end in" in skerry.error("c.npy", "-o", "x.jpg", status=2)


def test_names_stay_intact_in_json(skerry):
    for name in ["a b,c.npy", 'say "x".npy', "two\nlines.npy", "細胞 ü.npy", "back\\slash.npy"]:
        np.save(name, dots(1))
        assert skerry.json(name) == [{"file": name, "shape": [1, 3], "count": 1, "device": "cpu"}]
        assert len(skerry("label", name).stdout.splitlines()) == 1
    np.save(os.fsdecode(b"caf\xe9.npy"), dots(1))
    assert skerry.json(os.fsdecode(b"caf\xe9.npy"))[0]["file"] == "caf\\xe9.npy"
    assert "no\\nfile" in skerry.error("no\nfile")


def test_progress_bar_only_on_a_terminal(skerry):
    for count in range(3):
        np.save(f"{count}.npy", dots(count))
    assert skerry("label", ".").stderr == ""
    screen, terminal = pty.openpty()
    subprocess.run([skerry.path, "label", "."], stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert b"/3 files" in shown


def test_memory_stays_bounded_with_many_workers(skerry, build):
    """Sixteen of these files at once would take more than the process may have."""
    if "SKERRY_SANITIZE:STRING=\n" not in (build / "CMakeCache.txt").read_text():
        pytest.skip("sanitizers reserve more address space than this test allows")
    image = np.zeros((4000, 4000), bool)
    image[::1000] = True
    Image.fromarray(image).save("0.png")
    for i in range(1, 24):
        os.link("0.png", f"{i}.png")

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    one_arena = os.environ | {"MALLOC_ARENA_MAX": "1"}  # each would reserve 64 MB of addresses
    assert skerry.counts(".", "--threads", 16, preexec_fn=limit_memory, env=one_arena) == [4] * 24


NAMES = ["one 1.npy", "två.npy", "3.npy"]


@pytest.mark.parametrize(
    "text",
    [
        "{}\r{}\r{}\r",
        "{}\0{}\0{}\0",
        "{}\0{}\0{}\0\n",
        "\n{}\r\n   \r\n\t\n{}\n\n{}",
        "  {} \n\t{}\t\n{}  \r\n",
        "\ufeff{}\n\ufeff{}\n{}\n",
        '"{}"\r\n"{}"\r\n{}\r\n',
    ],
)
def test_lists_are_read_alike(skerry, text):
    for count, name in enumerate(NAMES, 1):
        np.save(name, dots(count))
    Path("list").write_bytes(text.format(*NAMES).encode())
    assert skerry.counts("--files-from", "list") == [1, 2, 3]


def test_a_list_keeps_the_blanks_of_a_real_name(skerry):
    for count, name in enumerate([" a.npy", "a.npy", "two\nlines.npy"], 1):
        np.save(name, dots(count))
    assert skerry.counts("--files-from", "-", input=" a.npy\na.npy\n") == [1, 2]
    assert skerry.counts("--files-from", "-", input="two\nlines.npy\0 a.npy") == [3, 1]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_list_in_wide_text_is_refused_by_name(skerry, encoding):
    Path("list").write_text("\n".join(NAMES), encoding)
    assert "list: the list is UTF-16 or UTF-32" in skerry.error("--files-from", "list")
