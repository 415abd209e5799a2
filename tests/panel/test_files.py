import json
import re
from pathlib import Path

import pytest

from council_tui.common.errors import UsageError
from council_tui.engine.modes import load_mode
from council_tui.engine.rubrics import academic_rubric
from council_tui.engine.seats import Seat
from council_tui.settings.catalogue import RUBRICS
from council_tui.settings.lineup import COUNCILS
from tests.panel.table import job, seat


def own_rubric(text):
    RUBRICS.folder.mkdir(parents=True, exist_ok=True)
    RUBRICS.path_for("mine").write_text(text, encoding="utf-8")
    return RUBRICS.load("mine")


def test_three_rubrics_ship_and_the_default_is_academic():
    assert [len(RUBRICS.load(name).criteria) for name in ("academic", "general", "code-review")] == [4] * 3
    assert RUBRICS.load("academic") == academic_rubric()
    names = [each.name for each in academic_rubric().criteria]
    assert names == ["Correctness", "Clarity", "Completeness", "Academic Depth"]


def test_the_rubric_in_the_docs_loads():
    docs = (Path(__file__).parents[2] / "docs" / "panel.md").read_text(encoding="utf-8")
    assert len(own_rubric(re.search(r"```toml\n(.*?)```", docs, re.DOTALL)[1]).criteria) == 2


async def test_a_rubrics_own_prompts_are_sent_as_written_braces_and_all(council, server):
    rubric = own_rubric(
        'scoring_prompt = "Be harsh {0} {"\nsynthesis_prompt = "In verse }{x}"\n'
        'criteria = [{name = "Größe {x}", description = "{big}"}]'
    )
    seat(server, "m1", score=json.dumps({"A": {"grösse_x": 3}, "B": {"Größe {x}": 4}}))
    result = (await council.ask(job(2, rubric=rubric))).result

    assert (result.order, result.top_total, result.rubric) == ("B > A", 10, "mine")
    assert "Be harsh {0} {" in server.chats[2].text and "{big}" in server.chats[2].text
    assert "In verse }{x}" in server.chats[3].text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "criteria is missing"),
        ("criteria = []", "between 1 and 12"),
        ('criteria = [{name = "Wit"}, {name = "wit!"}]', "Two criteria are named 'Wit'"),
        ('criteria = [{name = " "}]', r"criteria\[1\]: Give it a name"),
        ('criteria = [{name = "Reason"}]', "kept for the judge's reasons"),
        ('criteria = [{name = "Wit", descripton = "x"}]', "Did you mean description"),
    ],
)
def test_a_faulty_rubric_names_its_file_and_the_cause(text, cause):
    with pytest.raises(UsageError, match=rf"mine\.toml: .*{cause}"):
        own_rubric(text)


@pytest.mark.parametrize(
    ("name", "judge"),
    [
        ("papers-openrouter", Seat("openrouter", "openai/gpt-5.4")),
        ("papers-openai", Seat("openai", "gpt-5.4")),
    ],
)
def test_the_ready_councils_are_panels_of_four_with_an_outside_chair(name, judge):
    ready = COUNCILS.load(name).job("Is it sound?")
    assert (ready.mode, len(ready.seats), ready.judge) == ("panel", 4, judge)
    assert [call.pid for call in load_mode("panel").plan(ready) if call.closing] == ["judge"] * 3
