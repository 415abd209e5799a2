"""What gives way when a prompt does not fit, and how large a context Ollama is asked for."""

import re
import threading
from itertools import pairwise

import pytest

from council_tui.common.errors import UsageError
from council_tui.common.tokens import likely_tokens
from council_tui.engine import briefing, turn
from council_tui.engine import events as ev
from tests.engine.table import OVERFLOW, paper, prose, reply_limit, seat, window
from tests.scripted import Reply


def size(received):
    return likely_tokens(received.text) + reply_limit(received)


def earlier(count, tokens=400):
    return [(f"Question {number}?", prose(tokens)) for number in range(count)]


def holding(tokens, count=size):
    return lambda received: OVERFLOW if count(received) > tokens else "It fits."


async def test_the_hundredth_question_fits_and_its_prefix_has_seldom_changed(table, server):
    server.add_model("m1", context=8192)
    server.script("m1", Reply(prose(250), pieces=1))
    chats = []
    for number in range(100):
        assert (await table.ask("m1", question=f"Question {number}?")).status == "ok"
        chats += server.chats

    starts = [chat.text[: chat.text.rindex("Question:")] for chat in chats]
    assert sum(not after.startswith(before) for before, after in pairwise(starts)) <= 11
    assert {(size(chat) <= 8192, reply_limit(chat)) for chat in chats} == {(True, 2048)}
    assert "Question 98?" in chats[-1].text and "Question 0?" not in chats[-1].text
    (left_out,) = re.findall(r"\d+ exchanges", table.notices[0])
    assert f"{left_out}, is left out" in chats[-1].text


async def test_history_gives_way_first_then_documents_then_the_reply_limit(table, server):
    server.add_model("m1", context=8192)

    async def fitted(question_tokens):
        table.council.transcript.exchanges.clear()
        await table.ask("m1", question=prose(question_tokens), documents=(paper(6),))
        (chat,) = server.chats
        assert size(chat) <= 8192
        return chat.text.count("<earlier_exchange>"), chat.text.count("Leaf"), reply_limit(chat)

    table.council.preamble = earlier(4)
    assert await fitted(10) == (4, 6, 2048)
    assert await fitted(2450) == (0, 6, 2048)
    history, pages, limit = await fitted(4000)
    assert (history, 1 <= pages < 6, limit) == (0, True, 2048)
    assert re.fullmatch(r"Too long for m1\. paper\.txt: left out pages .*\d\.", table.notices[0])
    assert 256 <= (await fitted(7000))[2] < 1000


async def test_seats_on_one_model_and_their_follow_ups_read_the_same_pages_and_say_so_once(table, server):
    server.add_model("m1", context=8192)
    await table.ask("m1", "m1", "m1", mode="debate", rounds=1, documents=(paper(40),))
    assert len(server.chats) == 6
    assert len({chat.text.count("Leaf") for chat in server.chats}) == 1
    (notice,) = table.notices
    assert notice.startswith("Too long for m1. paper.txt")


async def test_only_a_question_that_cannot_fit_is_refused(table, server):
    server.add_model("m1", context=4096)
    done = await table.ask("m1", "m2", question=prose(3900))
    assert (table.called, done.result.attendance) == (["m2"], "1 of 2 answered")
    assert "Shorten the question" in table.endings[0].message


async def test_a_very_small_model_still_remembers_the_last_exchange(table, server):
    server.add_model("m1", context=2048)
    table.council.preamble = earlier(9)
    await table.ask("m1")
    assert "Question 8?" in table.prompts[0]


async def test_a_small_reasoning_model_keeps_room_for_its_documents(table, server):
    server.add_model("m1", context=8192, capabilities=("completion", "thinking"))
    await table.ask("m1", documents=(paper(6),))
    assert (table.prompts[0].count("Leaf"), table.notices) == (6, [])


@pytest.mark.parametrize("own_limit", [None, 20_000])
async def test_replies_are_limited_so_that_the_smallest_reader_can_hold_them_all(table, server, own_limit):
    server.add_model("m1", context=8192)
    for model in ("m1", "m2"):
        server.script(model, lambda received: Reply(prose(reply_limit(received)), pieces=1))
    done = await table.ask("m1", *[seat("m2", max_tokens=own_limit)] * 5, mode="conductor")

    assert (done.result.lead, done.result.answered, table.notices) == ("p1", 6, [])
    assert size(server.chats[-1]) <= 8192
    words = int(re.search(r"under (\d+) words", table.prompts[1])[1])
    assert 0.4 < words / reply_limit(server.chats[1]) < 0.6


async def test_the_reply_limit_is_the_default_with_an_allowance_for_reasoning_or_else_the_users(
    table, server
):
    server.add_model("m2", capabilities=("completion", "thinking"))
    seats = ("m1", "m2", seat("m2", think=False), seat("m1", max_tokens=5000))
    await table.ask(*seats)
    assert list(map(reply_limit, server.chats)) == [2048, 6144, 2048, 5000]
    await table.ask(*seats, max_tokens=100)
    assert list(map(reply_limit, server.chats)) == [100, 100, 100, 5000]


@pytest.mark.parametrize("limit", [50, 9000])
async def test_the_users_limit_is_that_of_a_judges_json_too(table, server, limit):
    await table.ask("m1", "m2", mode="panel", max_tokens=limit)
    assert {reply_limit(chat) for chat in server.chats if chat.schema} == {limit}


async def test_the_context_doubles_when_a_run_needs_it_and_never_shrinks(table, server):
    server.add_model("m1", context=40_960)
    windows = []
    for tokens in (10, 8000, 10, 33_000):
        table.council.transcript.exchanges.clear()
        await table.ask("m1", question=prose(tokens))
        windows.append(window(server.chats[0]))
    assert windows == [8192, 16_384, 16_384, 40_960]


async def test_the_seats_setting_beats_the_size_loaded_which_beats_the_default(table, server):
    server.loaded.update(m1=4096, m2=4096)
    await table.ask(seat("m1", context=12_000), "m2", "m3", max_tokens=500)
    assert list(map(window, server.chats)) == [12_000, 4096, 8192]


async def test_a_leads_closing_call_gets_the_context_that_it_needs(table, server):
    server.script("m2", Reply(prose(2000), pieces=1))
    await table.ask("m1", "m2", "m2", "m2", "m2", mode="conductor")
    assert size(server.chats[-1]) <= window(server.chats[-1]) == 16_384


@pytest.mark.parametrize("documents", [(), (paper(2),)])
async def test_seats_that_start_together_on_one_model_load_it_once(table, server, documents):
    await table.ask("m1", "m2", seat("m2:latest", persona=prose(7000)), mode="conductor", documents=documents)
    assert sorted(server.loads[:2]) == ["m1", "m2"] and server.loads.count("m2") == 1
    assert [window(chat) for chat in server.chats[1:3]] == [16_384, 16_384]


async def test_history_alone_grows_a_context_only_so_far_but_may_use_what_a_document_brought(table, server):
    table.council.preamble = earlier(200)
    await table.ask("m1")
    assert window(server.chats[0]) == 32_768
    await table.ask("m2", documents=(paper(80),))
    assert (window(server.chats[0]), "Question 199?" in table.prompts[0]) == (65_536, True)


async def test_ollama_gets_a_larger_context_when_it_counts_more_tokens_than_we_do(table, server):
    server.script("m1", lambda received: OVERFLOW if window(received) < 16_384 else "It fits.")
    done = await table.ask("m1")
    assert (done.status, list(map(window, server.chats)), len(table.endings)) == ("ok", [8192, 16_384], 1)


async def test_a_host_that_states_no_context_is_fitted_once_and_remembered(table, server):
    server.script("m1", holding(4096))
    table.council.preamble = earlier(300)
    done = await table.ask("paid/m1")
    assert (done.status, len(table.notices), "Question 299?" in table.prompts[-1]) == ("ok", 1, True)
    assert done.cost_usd == table.endings[0].cost_usd <= table.estimates[0].worst_case_usd

    assert (await table.ask("paid/m1")).status == "ok"
    assert len(server.chats) == 1


async def test_a_long_question_is_refitted_with_a_shorter_reply_before_it_is_given_up(table, server):
    server.script("m1", holding(4096))
    assert (await table.ask("free/m1", question=prose(3500))).status == "ok"
    table.council.transcript.exchanges.clear()
    done = await table.ask("free/m1", question=prose(5000))
    assert (done.status, len(server.chats) <= 2) == ("failed", True)


async def test_work_on_documents_leaves_the_event_loop_free(table, server, monkeypatch):
    threads = set()

    def watched(work):
        return lambda *given: (threads.add((work.__name__, threading.current_thread())), work(*given))[1]

    monkeypatch.setattr(briefing, "excerpt", watched(briefing.excerpt))
    monkeypatch.setattr(turn, "check_quotations", watched(turn.check_quotations))
    server.script("m1", 'It says "Leaf2. the quick brown foxes jumps" (p. 2).')
    await table.ask("paid/m1", documents=(paper(3),))

    assert [each.status for each in table.heard(ev.TurnDone)[0].quotations] == ["found"]
    assert {name for name, _ in threads} == {"excerpt", "check_quotations"}
    assert threading.current_thread() not in {thread for _, thread in threads}


async def test_the_smallest_reader_can_hold_replies_in_chinese(table, server):
    server.add_model("m1", context=8192)
    for model in ("m1", "m2"):
        server.script(model, lambda received: Reply("数" * (reply_limit(received) * 3 // 2), pieces=1))
    done = await table.ask("m1", "m2", "m2", "m2", mode="conductor", question="哪个数据库更好？")
    assert (done.result.lead, table.notices) == ("p1", [])


async def test_no_answers_are_paid_for_if_the_question_is_too_long_for_the_judge(table):
    judge = seat("m3", context=2048)
    with pytest.raises(UsageError, match="m3 holds 2,048"):
        await table.ask("paid/m1", "paid/m2", mode="panel", judge=judge, question=prose(3000))
    assert table.called == []
