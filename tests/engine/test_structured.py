import json
from dataclasses import dataclass
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.common.text import clean_lines
from council_tui.common.validation import Invalid, validated
from council_tui.engine.mode import Call
from council_tui.engine.structured import Answer, CutOff, ask_for, partial_fields, planned, read_reply


@dataclass
class Mark:
    score: int
    note: str


def read(table):
    return validated(Mark, table)


def too_low(mark):
    return "It is too low." if mark.score < 10 else ""


class Replies:
    """A run whose model says these in order. None is a failed call."""

    def __init__(self, *texts):
        self.texts, self.calls = list(texts), []

    async def turn(self, call):
        self.calls.append(call)
        text = self.texts.pop(0)
        return SimpleNamespace(ok=text is not None, text=text or "", detail="The host is down.")


GOOD = '{"score": 72, "note": "fine"}'
LOW = '{"score": 7, "note": "fine"}'
CALL = Call("p1", "judge", "Mark it.", round=2, schema={"type": "object"})
WORDS = st.text(st.sampled_from('ab {}[]":,\\\n日🙂\u2028'), max_size=30)
SCRAPS = st.lists(
    st.sampled_from(
        [*"{}[]\":,\\' \n7é", '"score"', '"note"', "\\u", "\\ud83d", "\\u001b", "//", "```", GOOD]
    )
).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"See [1]. Here's my mark:\n{GOOD}\nHope it helps [2].",
        f'In a set such as {{1, 2}}, 5" is long. {GOOD}',
        f"[{GOOD}]",
        f"{GOOD}\n{GOOD}",
        f'The form is {{"score": "N", "note": "why"}}, so: {GOOD}',
        '{"score": 72, "note": "fine",}',
        "{'score': 72, 'note': 'fine'}",
        '{score: 72, note: "fine"}',
        '{"score": 72, "note": "fi\\u001bne", "more": {"a": []}}',
    ],
)
async def test_an_object_is_read_however_it_is_wrapped_with_no_repair_call(text):
    run = Replies(text)
    assert await ask_for(run, CALL, read) == Answer(Mark(72, "fine"))
    assert run.calls == [CALL]


@pytest.mark.parametrize(
    "text",
    [
        "I would give it 72.",
        '{"note": "fine"}',
        '{"score": 7 5, "note": "fine"}',
        '{"score": 10, "score": 90, "note": "fine"}',
        '{"score": 10, "score": 90, "note": "fine",}',
        '{"score": 72, "note": "a 5" nail"}',
        f"{LOW} or {GOOD}",
        '{"a":' * 5_000 + "1" + "}" * 5_000,
        '{"score": ' + "9" * 5_000 + ', "note": 3}',
    ],
    ids=lambda text: text[:40],
)
async def test_a_faulty_or_ambiguous_reply_gets_one_repair_call_that_quotes_it(text):
    run = Replies(text, GOOD)
    assert await ask_for(run, CALL, read) == Answer(Mark(72, "fine"))
    repair = run.calls[1]
    assert (repair.pid, repair.phase, repair.round, repair.schema) == ("p1", "judge_repair", 2, CALL.schema)
    assert repair.task.startswith(CALL.task)
    assert text in repair.task


async def test_there_is_no_second_repair():
    run = Replies("No.", '{"note": "fine"}')
    assert await ask_for(run, CALL, read) == Answer(None, "score is missing: add it.")


@pytest.mark.parametrize("text", [None, '{"note": "fine", "score": 7', f'{{"first": {GOOD}, "second": {{'])
async def test_a_failed_call_or_cut_off_json_is_not_repaired(text):
    run = Replies(text)
    answer = await ask_for(run, CALL, read)
    assert answer.value is None
    assert ("host is down" if text is None else "stops before the end") in answer.reason


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (GOOD, Answer(Mark(72, "fine"))),
        (LOW, Answer(Mark(7, "fine"), "It is too low.")),
        (None, Answer(Mark(7, "fine"), "It is too low.")),
    ],
)
async def test_a_doubted_value_gets_the_repair_call_and_is_kept_if_that_does_not_help(second, expected):
    run = Replies(LOW, second)
    assert await ask_for(run, CALL, read, too_low) == expected
    assert "It is too low." in run.calls[1].task


def test_the_plan_has_the_call_and_an_unlikely_repair_that_reads_one_more_reply():
    call = Call("p1", "judge", limit=900, reads=3, reads_limit=500)
    first, repair = planned(call)
    assert first == call
    assert (repair.phase, repair.likely, repair.reads, repair.reads_limit) == ("judge_repair", False, 4, 900)
    assert planned(Call("p1", "judge", limit=900, reads=3))[1].reads_limit is None


@given(st.integers(0, 100), WORDS, st.booleans(), st.sampled_from([None, 2]))
def test_every_beginning_of_an_object_is_cut_off_and_shows_only_what_is_sure(score, note, ascii_only, indent):
    text = json.dumps({"note": note, "score": score}, ensure_ascii=ascii_only, indent=indent)
    for end in range(1, len(text)):
        with pytest.raises(Invalid) as refusal:
            read_reply(text[:end], read)
        assert refusal.type is CutOff or "}" in note
        fields = partial_fields(text[:end])
        assert note.startswith(fields.get("note", ""))
        assert fields.get("score", str(score)) == str(score)
    assert read_reply(text, read) == Mark(score, note)
    assert partial_fields(text) == {"note": note, "score": str(score)}


@given(SCRAPS)
def test_any_text_gives_clean_fields_or_a_refusal(text):
    shown = list(partial_fields(text).values())
    try:
        shown.append(read_reply(text, read).note)
    except Invalid as refusal:
        shown.append(str(refusal))
    assert [clean_lines(each) for each in shown] == shown
