"""What people really type gets the right value, or a message that names the cause."""

import pytest

from council_tui.common.errors import UsageError
from council_tui.settings.lineup import COUNCILS, Lineup
from council_tui.settings.memory import Memory, memory_path, recall, remember
from council_tui.settings.personas import personas
from tests.setting_up import write_setting

SEAT = '[[seats]]\nmodel = "ollama/a"\n'


@pytest.mark.parametrize(("option", "mode"), [("rounds = 3", "debate"), ('domain = "quant"', "decision")])
def test_an_option_implies_its_mode(option, mode):
    write_setting("councils/mine.toml", f"{option}\n{SEAT}")
    assert COUNCILS.load("mine").mode == mode


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("```toml\n" + SEAT, "Remove the ```"),
        ("mode = “debate”", "curly quotes"),
        ('mode =\xa0"debate"', "no-break space"),
        ("safe = True", "true or false"),
        ('seats = ["embedded/C:\\models"]', "single quotes"),
        pytest.param("a = " + "[" * 5000, "too deep", id="deep"),
        pytest.param("a = " + "9" * 5000, "too long", id="long"),
        (SEAT + 'mode = "debate"', "seats[1].mode is in the wrong place"),
        (SEAT + "num_ctx = 4096", "Did you mean context?"),
        (SEAT + 'think = "hard"', "seats[1].think: Input should be 'low'"),
        ('[seats]\nmodel = "ollama/a"', "[[seats]]"),
        ("rounds = 0", "rounds must be between 1 and 20"),
        ('rounds = 2\ndomain = "quant"', "Leave one of them out"),
        ("seats = [" + '"a/b",' * 17 + "]", "at most 16 seats"),
    ],
)
def test_a_slip_is_named(text, words):
    path = write_setting("councils/mine.toml", text)
    with pytest.raises(UsageError) as refusal:
        COUNCILS.load("mine")
    assert str(path) in str(refusal.value)
    assert words in str(refusal.value)


def test_a_council_saved_as_a_file_name_loads():
    COUNCILS.save("mine.toml", Lineup(mode="panel"))
    assert COUNCILS.load("mine.toml").mode == "panel"


def test_a_persona_brings_no_escape_sequence_to_the_screen():
    write_setting("personas.toml", '"A\\u001b[2J" = " b\\u009b\\n"')
    assert personas()["A[2J"] == "b"


def test_an_empty_persona_is_refused():
    write_setting("personas.toml", 'Sceptic = ""')
    with pytest.raises(UsageError, match="Sceptic is empty"):
        personas()


def test_a_memory_lost_in_a_power_cut_says_that_it_may_be_deleted():
    remember(Memory())
    memory_path().write_text("\0" * 40)
    with pytest.raises(UsageError, match="Delete it"):
        recall()
