"""Help, suggestions, the man page and bash completion."""

import re
import subprocess

import pytest


def commands(skerry):
    return re.findall(r"^  (\w+)  ", skerry("--help").stdout, re.MULTILINE)


def complete(skerry, *words):
    script = 'source <("$0" --bash-completion); COMP_WORDS=(skerry "$@"); COMP_CWORD=$#; _skerry'
    command = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', skerry.path, *words]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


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
