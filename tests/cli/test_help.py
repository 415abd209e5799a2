"""`--help` and docs/command-line.md say the same."""

import re
from pathlib import Path

import pytest

from council_tui.cli.main import main

MANUAL = (Path(__file__).parents[2] / "docs/command-line.md").read_text()
FLAG = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


@pytest.fixture
def help_of(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")

    def read(*command):
        with pytest.raises(SystemExit):
            main([*command, "--help"])
        return capsys.readouterr().out

    return read


def test_the_manuals_synopsis_has_every_command_and_flag_and_no_other(help_of):
    def flags_within(command):
        text = help_of(*command)
        if (
            not (actions := re.findall(r"^ {4}([a-z]+)", text.partition("\n\n")[2], re.MULTILINE))
            or not command
        ):
            yield command, set(FLAG.findall(text.partition("\n\n")[0])) - {"-h"}
        for action in actions:
            yield from flags_within((*command, action))

    synopsis = MANUAL.partition("```\n")[2].partition("```")[0].replace("\n ", " ")
    documented = {
        tuple(re.match(r"council((?: [a-z]+(?![\w|]))*)", line)[1].split()): set(FLAG.findall(line))
        for line in synopsis.splitlines()
    }
    assert documented == dict(flags_within(()))


def test_the_manual_explains_every_flag_of_ask(help_of):
    explained = FLAG.findall(" ".join(re.findall(r"^\| (`-.*?) \|", MANUAL, re.MULTILINE)))
    assert set(explained) == set(FLAG.findall(help_of("ask"))) - {"-h", "--help"}


def test_an_abbreviation_never_approves_spending(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["ask", "Why?", "--y"])
    assert "unrecognized" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "needs_quotes"),
    [(["ask", "why", "not"], True), (["Why not?"], True), (["ask", "Why?", "--jsn"], False)],
)
def test_bad_usage_is_one_line_with_a_remedy(capsys, words, needs_quotes):
    with pytest.raises(SystemExit, match="2"):
        main(words)
    [line] = capsys.readouterr().err.splitlines()
    assert words[-1] in line and "--help" in line
    assert ('council ask "your question"' in line) == needs_quotes


@pytest.mark.parametrize("rest", [[], ["ask", "Why?"]])
def test_a_flag_in_the_wrong_place_is_blamed_and_not_its_value(capsys, rest):
    with pytest.raises(SystemExit, match="2"):
        main(["--rounds", "3", *rest])
    assert "--rounds is not an option of the app" in capsys.readouterr().err
