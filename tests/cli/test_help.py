"""Options: their help, the man page, bash completion, and what is refused."""

import re
import subprocess

import numpy as np
import pytest


def commands(skerry):
    return re.findall(r"^  (\w+)  ", skerry("--help").stdout, re.MULTILINE)


def complete(skerry, *words):
    script = 'source <("$0" --bash-completion); COMP_WORDS=(skerry "$@"); COMP_CWORD=$#; _skerry'
    command = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', skerry.path, *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize("command", ["label", "bandwidthTest"])
def test_help_that_cannot_be_written_is_a_failure(skerry, command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([skerry.path, command, "--help"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"could not write to standard output" in done.stderr


def test_help_and_man_page_cover_every_command_and_option(skerry):
    man_page = skerry("--man-page").stdout.replace("\\-", "-")
    assert "label" in commands(skerry)
    for name in commands(skerry):
        text = skerry(name, "--help").stdout
        assert text == skerry("help", name).stdout
        assert "Example" in text
        assert f".SS skerry {name}\n" in man_page
        for option in set(complete(skerry, name, "--")) - {"--help"}:
            assert option in text
            assert option in man_page


def test_completion(skerry):
    assert complete(skerry, "la") == ["label"]
    assert complete(skerry, "label", "--thr") == ["--threads", "--threshold"]
    assert complete(skerry, "label", "--format", "ni") == ["nii", "nii.gz"]
    assert complete(skerry, "label", "fi") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.png", "--treshold", "5"], "did you mean --threshold?"),
        (["--jsno", "in.png"], "did you mean --json?"),
        (["in.png", "-json"], "did you mean --json?"),
        (["in.png", "--zzzzzz"], "unknown option --zzzzzz"),
        (["in.png", "--json=1"], "--json takes no value"),
        (["in.png", "--threshold"], "--threshold needs a value"),
        (["in.png", "--threshold", "0,5"], "--threshold takes a number or otsu, not '0,5'"),
        (["in.png", "--connectivity", "5"], "4 or 8"),
        (["in.png", "--device", "tpu"], "tpu"),
        ([], "at least one file"),
    ],
)
def test_wrong_usage(skerry, arguments, message):
    assert message in skerry.error(*arguments, status=2)


def test_mistyped_command(skerry):
    assert "did you mean 'label'?" in skerry("lable", status=2).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("label in.npy --stats t.csv --intensity in.npy --intensity in=self", "two channels"),
        ("label in.npy -o a.npy --output b.npy", "--output is given twice"),
        ("label in.npy --slices --ndim 3", "one of --slices and --ndim"),
        ("label in.npy --binary --by-value", "one of --by-value and --binary"),
        ("label in.npy --by-value --threshold 0", "one of --by-value and --threshold"),
        ("label in.npy --by-value --invert", "one of --by-value and --invert"),
        ("label in.npy --shape 3x3", "--shape is for headerless files"),
        ("label in.npy --dtype int16", "--dtype is for headerless files"),
        ("label in.npy --label-type int64", "--label-type needs --output"),
        ("label in.npy --overwrite", "--overwrite needs --output or --preview or --stats"),
        ("clean in.npy -o a.npy --fill-holes --fill-holes=3", "given twice"),
        ("clean in.npy -o a.npy --fill-holes --connectivity 8", "--connectivity needs"),
        ("label in.npy --spacing 2", "--spacing needs --stats or --split"),
        ("label in.npy --spacing 2 --fill-holes", "--spacing needs --stats or --split"),
        ("label in.npy --split --split=2", "given twice"),
        ("label in.npy --split=-1", "--split takes a prominence of 0 or more"),
        ("label in.npy --split=nan", "--split takes a prominence of 0 or more"),
        ("label in.npy --fill-holes --background none", "--fill-holes needs a background"),
        ("clean in.npy -o a.npy --split", "unknown option --split"),
        ("distance in.npy", "distance needs -o"),
        ("distance in.npy -o a.npy --connectivity 4", "unknown option --connectivity"),
        ("distance in.npy -o a.npy --min-size 4", "unknown option --min-size"),
        ("distance in.npy -o a.npy --distance-type int32", "int32 needs --squared"),
        ("distance in.npy -o a.npy --distance-type int8", "takes float32, float64"),
        ("distance in.npy -o a.npy --distance-type uint32 --squared --signed", "do not fit"),
        ("distance in.npy -o a.npy --spacing 0", "--spacing takes one positive number"),
        ("distance in.npy -o a.png", ".png cannot hold float32 distances"),
        ("distance in.npy -o out/ --format png", ".png cannot hold float32 distances"),
        ("expand in.npy --by 1", "expand needs -o"),
        ("expand in.npy -o a.npy", "expand needs --by"),
        ("expand in.npy -o a.npy --by 2mm", "--by takes a number, not '2mm'"),
        ("expand in.npy -o a.npy --by 2 --border", "--border needs a negative --by"),
        ("expand in.npy -o a.npy --by 2 --background none", "expand needs a background"),
        ("expand in.npy -o a.npy --by 2 --largest 1", "unknown option --largest"),
        ("sum in.npy --seed 3", "--seed needs --random"),
        ("tasks --count 1 --count 2", "given twice"),
        ("bandwidth --size 1kB --routes within_host --memory pinned", "--memory applies only"),
        ("--version label", "unexpected argument 'label'"),
    ],
)
def test_no_option_is_ignored(skerry, line, message):
    np.save("in.npy", np.eye(3))
    assert message in skerry(*line.split(), status=2).stderr


def test_options_that_agree_or_serve_some_files_are_taken(skerry):
    np.save("a.npy", np.eye(3, dtype=bool))
    np.eye(2, dtype=bool).tofile("b.raw")
    options = ["--shape", "2x2", "--dtype", "uint8", "--connectivity", 4, "--connectivity", 4]
    assert skerry.counts(".", *options, "-q", "-q") == [3, 2]


@pytest.mark.parametrize(
    "flags", ["--start=1000", "--wc --memory=pageable", "--device=1 --device=0"]
)
def test_the_samples_idle_flags_get_a_note(skerry, simulated, flags):
    done = skerry("bandwidthTest", "--htod", *flags.split(), env=simulated)
    assert "no effect" in done.stderr
    assert "Result = PASS" in done.stdout
