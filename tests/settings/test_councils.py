import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.errors import UsageError
from council_tui.engine.modes import MODES
from council_tui.engine.seats import Seat
from council_tui.settings.lineup import COUNCILS, Lineup
from council_tui.settings.memory import Memory, memory_path, recall, remember
from council_tui.settings.personas import personas
from tests.setting_up import write_setting


def optional(values):
    return st.none() | values


SEATS = st.builds(
    Seat,
    provider=st.sampled_from(["ollama", "lab"]),
    model=st.sampled_from(["m1", "qwen3:4b", "deepseek/deepseek-v3.2", "./my model"]),
    name=st.text(max_size=12),
    persona=st.text(max_size=40) | st.just('Say """this"""\\\n\tand that\\'),
    system=st.text(max_size=40),
    enabled=st.booleans(),
    temperature=optional(st.floats(0, 2)),
    top_p=optional(st.floats(0, 1)),
    seed=optional(st.integers(-1, 2**31)),
    context=optional(st.integers(512, 2**17)),
    max_tokens=optional(st.integers(1, 9999)),
    think=st.sampled_from([None, True, False, "low", "max"]),
    keep_alive=st.sampled_from([None, 0, -1, 300, "10m", "0"]),
)
LINEUPS = st.builds(
    Lineup,
    mode=st.sampled_from(list(MODES)),
    rounds=optional(st.integers(1, 20)),
    safe=optional(st.booleans()),
    judge=optional(st.just("ollama/m2")),
    review=optional(st.just("peers")),
    seats=st.lists(SEATS, max_size=3).map(tuple),
)


@given(LINEUPS)
def test_a_saved_council_loads_as_it_was(lineup):
    COUNCILS.save("my team", lineup)
    assert COUNCILS.load("my team") == lineup


@given(LINEUPS)
def test_the_last_roster_is_recalled_as_it_was(lineup):
    remember(memory := Memory("light", lineup))
    assert recall() == memory


@pytest.mark.parametrize(
    "text",
    [
        'seats = ["lab/a/b"]',
        '[[seats]]\nmodel = "lab/a/b"',
        '\ufeff[[seats]]\r\nprovider = "lab"\r\nmodel = " a/b "\r\n',
    ],
)
def test_a_seat_may_be_written_in_several_ways(text):
    write_setting("councils/mine.toml", text)
    assert COUNCILS.load("mine").seats == (Seat("lab", "a/b"),)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('mode = "debat"', "Did you mean debate?"),
        ('seats = ["llama3.2"]', "ollama/llama3.2"),
        ('[[seat]]\nmodel = "ollama/a"', "Did you mean seats?"),
        ('[[seats]]\nmodel = "ollama/a"\ntemprature = 1', "Did you mean temperature?"),
        ('seats = ["ollama/a", {model = "ollama/b", top_p = 7}]', "seats[2]: top_p must be between 0 and 1"),
    ],
)
def test_a_fault_in_a_council_names_the_file_and_the_remedy(text, words):
    path = write_setting("councils/mine.toml", text)
    with pytest.raises(UsageError) as refusal:
        COUNCILS.load("mine")
    assert str(path) in str(refusal.value)
    assert words in str(refusal.value)


def test_every_built_in_council_makes_a_job():
    jobs = [COUNCILS.load(name).job("Why?") for name in COUNCILS.paths()]
    assert jobs
    assert all(job.seats for job in jobs)


def test_my_council_takes_the_place_of_a_built_in_one():
    name = next(iter(COUNCILS.paths()))
    COUNCILS.save(name, mine := Lineup(seats=(Seat("ollama", "m1"),)))
    assert COUNCILS.load(name) == mine


@pytest.mark.parametrize("name", ["../config", "a/b", "", ".hidden"])
def test_a_name_is_never_a_path(name):
    write_setting("config.toml", "")
    with pytest.raises(UsageError, match="There is no council"):
        COUNCILS.load(name)
    with pytest.raises(UsageError, match="name is up to"):
        COUNCILS.save(name, Lineup())


def test_my_personas_add_to_the_ready_ones_and_replace_them():
    write_setting("personas.toml", '\ufeffSceptic = "Doubt it."\r\n"Night owl" = """Two\r\nlines."""\r\n')
    briefs = personas()
    assert (briefs["Sceptic"], briefs["Night owl"]) == ("Doubt it.", "Two\nlines.")
    assert "optimist" in briefs["Optimist"]


def test_a_persona_that_is_no_text_is_named():
    write_setting("personas.toml", "Lawyer = 1")
    with pytest.raises(UsageError, match=r"personas\.toml: Lawyer"):
        personas()


def test_a_damaged_memory_says_that_it_may_be_deleted():
    remember(Memory())
    memory_path().write_text("lineup = 3")
    with pytest.raises(UsageError, match="Delete it"):
        recall()
