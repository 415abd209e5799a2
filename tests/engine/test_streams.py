"""What hosts really send, and what the engine makes of it."""

from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.engine import events as ev
from council_tui.engine.prices import Usage
from council_tui.engine.provider import Delta
from council_tui.engine.reply import Reply as Arriving
from tests.engine.table import PAID, Table, seat
from tests.scripted import Reply
from tests.scripted.wire import data

every_protocol = pytest.mark.parametrize("provider", PAID)


def chunk(delta, finish=None):
    return data({"choices": [{"delta": delta, "finish_reason": finish}]})


def read(pieces):
    events = []
    reply = Arriving("p1", events.append)
    for piece in pieces:
        reply.add(Delta(piece))
    final = reply.close()
    return final, *(
        "".join(e.text for e in events if isinstance(e, kind)) for kind in (ev.Token, ev.Reasoning)
    )


@pytest.mark.parametrize(
    ("text", "answer", "reasoning"),
    [
        ("<think>Maybe B.</think>Use A.", "Use A.", "Maybe B."),
        ("\n<thinking>a < b</thinking>\n\nUse A.", "Use A.", "a < b"),
        ("Maybe B.</think>Use A.", "Use A.", "Maybe B."),
        ("**Maybe B**</think>**Use A.**", "**Use A.**", "**Maybe B**"),
        ("Maybe B. </think> Use A.", "Use A.", "Maybe B."),
        ("Well. <think>Maybe B.</think>Use A.", "Well. Use A.", "Maybe B."),
        ("<think></think>Use A.", "Use A.", ""),
        ("<think>It never ends", "", "It never ends"),
        ("Strip `</think>` first.", "Strip `</think>` first.", ""),
        ("```\n<think>\n\n</think>\n```", "```\n<think>\n\n</think>\n```", ""),
        ("<thin ice", "<thin ice", ""),
        ("<th", "<th", ""),
    ],
)
def test_reasoning_is_parted_from_the_answer(text, answer, reasoning):
    assert read([text])[0] == read(text)[0] == (answer, reasoning)


@pytest.mark.parametrize(
    "text",
    [
        "R1 ends its reasoning with </think> and then answers.",
        "Drop all between <think> and </think>. Keep the rest.",
        'Split the reply at "</think>" first.',
        "It wraps them in <think>...</think> tags.",
    ],
)
def test_an_answer_about_think_tags_stays_whole(text):
    assert read(text)[0] == (text, "")


FRAGMENTS = ["<think>", "</think>", "<thinking>", "</thinking>", "<", "</", "think", ">", "`", "```", "a b"]
FRAGMENTS += ["\n", " ", "\r\n", "\x1b", "\ud83d", "\ude42", "日"]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join), st.sets(st.integers(0, 80)))
def test_any_chunking_gives_the_same_reply(text, cuts):
    edges = [0, *sorted(cuts), None]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    assert read(pieces) == read([text]) == read(text)


async def test_reasoning_whose_opening_tag_was_in_the_template_reaches_no_other_seat(table, server):
    server.script("m1", "Maybe B.</think>Use A.")
    await table.ask("m1", "m2")
    turn = next(iter(table.exchange.turns.values()))
    assert (turn.text, turn.reasoning) == ("Use A.", "Maybe B.")
    assert "Maybe B." not in table.prompts[1]


async def test_text_sent_one_byte_to_a_write_arrives_exactly(table, server):
    stream = chunk({"content": "é日🙂"}, "stop") + b"data: [DONE]\n\n"
    server.script("m1", Reply(raw=[bytes([byte]) for byte in stream]))
    assert (await table.ask("free/m1")).result.replies[0].text == "é日🙂"


@every_protocol
@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["a\u2028b\u2029c\x85d"], "a\u2028b\u2029cd"),
        (["a\ud83db"], "a\ufffdb"),
        (["a\ud83d", "\ude42"], "a🙂"),
        (["a\x1b[2J\x00b"], "a[2Jb"),
    ],
)
async def test_odd_characters_are_shown_and_sent_on_safely(table, server, provider, pieces, text):
    server.script("m1", Reply(pieces=pieces, delay=0.01))
    await table.ask(f"{provider}/m1", "m2")
    assert table.endings[0].text == text
    assert text in table.prompts[1]


async def test_content_in_parts_and_usage_after_the_finish_are_both_read(table, server):
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "odd"}, {"type": "text", "text": "Use "}]
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    frames = [data({"choices": []}), chunk({"content": parts}), chunk({"content": "A."}, "stop")]
    server.script("m1", Reply(raw=[*frames, data({"choices": [], "usage": usage}), b"data: [DONE]\n\n"]))
    await table.ask("paid/m1")
    (ending,) = table.endings
    assert (ending.text, ending.reasoning) == ("Use A.", "Hm.")
    assert (ending.cost_usd, ending.estimated) == (Decimal("0.0045"), False)


@every_protocol
@pytest.mark.parametrize("drop", [False, True])
async def test_a_stream_that_never_finishes_keeps_its_text_and_is_charged(table, server, provider, drop):
    server.script("m1", Reply("Two words", stop=None, drop=drop))
    done = await table.ask(f"{provider}/m1")
    (ending,) = table.heard(ev.TurnFailed)
    assert (ending.state, ending.text, ending.estimated) == ("cut off", "Two words", True)
    assert done.status == "failed" and done.cost_usd > 0


@every_protocol
async def test_a_reply_of_reasoning_alone_fails_with_a_hint_and_is_charged(table, server, provider):
    server.script("m1", Reply(reasoning="Secret thoughts", stop="length", usage=(100, 2048)))
    done = await table.ask(f"{provider}/m1", "m2")
    assert "Raise the reply limit" in table.endings[0].message
    assert done.cost_usd == Decimal("0.03102")
    assert "Secret" not in table.prompts[1]


async def test_a_host_that_never_stops_is_cut_off_at_the_limit_on_characters(table, server):
    server.script("m1", Reply("again " * 50_000, pieces=1, endless="text"))
    await table.ask("free/m1")
    (ending,) = table.endings
    assert (ending.state, len(ending.text) <= 2_000_000) == ("cut off", True)


@pytest.mark.parametrize("whose", ["seat", "judge"])
async def test_a_bad_key_no_credit_and_no_model_are_three_causes_with_no_retry_or_charge(
    table, server, whose
):
    messages = set()
    for status in (401, 402, 404):
        server.script("m3", Reply(status=status))
        judged = {"mode": "panel", "judge": seat("paid/m3")}
        done = await (table.ask("paid/m3") if whose == "seat" else table.ask("m1", "m2", **judged))
        assert (table.called.count("m3"), done.status, done.cost_usd) == (1, "failed", 0)
        messages.add(table.endings[-1].message.replace(str(status), ""))
    assert len(messages) == 3


@pytest.mark.parametrize("provider", ["paid", "responses", "messages"])
async def test_cached_tokens_are_counted_once(table, server, provider):
    server.script("m1", Reply("Yes.", usage=Usage(100, 10, cached_tokens=900)))
    await table.ask(f"{provider}/m1")
    assert table.endings[0].usage == Usage(100, 10, cached_tokens=900)


@pytest.mark.parametrize("usage", [(10, 10), False])
async def test_the_charge_that_a_host_reports_is_the_one_counted(table, server, usage):
    counts = {"prompt_tokens": 10, "completion_tokens": 10} if usage else {}
    frames = [chunk({"content": "Yes."}, "stop"), data({"choices": [], "usage": counts | {"cost": 0.02}})]
    server.script("m1", Reply(raw=[*frames, b"data: [DONE]\n\n"]))
    assert (await table.ask("openrouter/m1")).cost_usd == Decimal("0.02")


async def test_with_a_concurrency_of_one_seats_take_turns_and_the_wait_is_no_time_out(server):
    for model in ("m2", "m3", "m4"):
        server.script(model, Reply("word " * 12, delay=0.05))
    async with Table(server, concurrency=1, timeout=1) as table:
        done = await table.ask("free/m1", "free/m2", "free/m3", "free/m4", mode="conductor")
    assert (done.result.attendance, server.most_open_streams) == ("4 of 4 answered", 1)


async def test_a_provider_that_breaks_fails_its_seat_without_showing_why(table):
    def broken(_):
        raise RuntimeError("sk-secret")

    table.council.providers["free"].stream = broken
    done = await table.ask("free/m1", "m2")
    assert done.result.attendance == "1 of 2 answered"
    assert "RuntimeError" in table.endings[0].message and "secret" not in table.endings[0].message


@pytest.mark.parametrize(
    ("question", "said", "answer"),
    [
        ("Which?", '<reply from="m1">\nUse A.\n</reply>', "Use A."),
        ("Which?", "<reply>Use A.", "Use A."),
        ("Which?", "Use A.\n</reply>", "Use A."),
        ("Which?", "Write `<reply>` and </reply>", "Write `<reply>` and </reply>"),
        ("Answer in <reply> tags.", "<reply>Use A.</reply>", "<reply>Use A.</reply>"),
    ],
)
async def test_our_own_tags_around_an_answer_are_dropped_unless_asked_for(
    table, server, question, said, answer
):
    server.script("m1", said)
    assert (await table.ask("m1", question=question)).result.replies[0].text == answer
    assert "<" not in server.chats[0].body["messages"][0]["content"]


@every_protocol
@pytest.mark.parametrize("usage", [(1000, 0), (0, 100)])
async def test_the_half_of_the_usage_that_a_host_leaves_out_is_estimated(table, server, provider, usage):
    server.script("m1", Reply("Two words", usage=usage))
    await table.ask(f"{provider}/m1")
    (ending,) = table.endings
    assert ending.estimated and ending.usage.input_tokens and ending.usage.output_tokens
    assert ending.usage.input_tokens == 1000 or ending.usage.output_tokens == 100
