import socket
import threading

import pytest

from tests.driving import SMALL, seat, using
from tests.scripted import Reply


async def test_roundtable_seats_answer_one_another_on_screen(server):
    server.script("m1", "Use **Postgres**.")
    server.script("m2", "I second that.")
    async with using("m1", "m2") as user:
        await user.ask("Which database?")
        await user.sees("Which database?", "1 m1 · done", "Use Postgres.", "2 m2 · done", "I second that.")
        assert user.prompt == ""
    assert "Use **Postgres**." in server.chats[1].text


async def test_the_conductors_final_answer_takes_the_small_screen_and_the_rest_become_tabs(server):
    server.script("m1", "The draft.", "The final answer.")
    server.script("m2", "The review.")
    async with using("m1", "m2", mode="conductor", size=SMALL) as user:
        await user.ask("Why?")
        await user.sees("The final answer.", "1 m1 done", "2 m2 done")
        assert "The review." not in user.screen
        await user.press("escape", "2")
        await user.sees("The review.")


async def test_eight_seats_are_all_in_view_on_a_large_screen(server):
    names = [f"m{n}" for n in range(1, 9)]
    async with using(*names) as user:
        await user.ask("All of you")
        await user.sees(*(f"This is the answer of {name}." for name in names))


async def test_tabs_follow_the_speaker(server):
    hold = threading.Event()
    server.script("m5", Reply("Fifth speaks now", hold=hold))
    async with using(*(f"m{n}" for n in range(1, 7)), size=SMALL) as user:
        await user.send("All of you")
        await user.sees("Fifth", *(f"{n} m{n}" for n in range(1, 7)))
        hold.set()
        await user.sees("This is the answer of m6.")


async def test_a_follow_up_carries_the_conversation_and_earlier_questions_are_a_key_away(server):
    server.script("m1", "First reply.", "Second reply.")
    async with using("m1") as user:
        await user.ask("First question")
        await user.ask("Second question")
        await user.sees("2/2 Second question", "Second reply.")
        await user.press("escape", "[")
        await user.sees("1/2 First question", "First reply.")
        await user.press("]")
        await user.sees("Second reply.")
    assert "First question" in server.chats[1].text
    assert "First reply." in server.chats[1].text


async def test_a_new_conversation_forgets_the_old(server):
    async with using("m1") as user:
        await user.ask("Old question")
        await user.press("ctrl+n")
        await user.sees("Welcome")
        await user.ask("New question")
    assert "Old question" not in server.chats[1].text


async def test_asking_again_uses_the_changed_seat_and_hides_the_first_answer_from_it(server):
    server.script("m1", "First try.", "Second try.")
    async with using("m1") as user:
        await user.ask("Tinker")
        user.app.controller.change_lineup(seats=[seat("m1", temperature=1.5)])
        await user.runs(user.press("f5"))
        await user.sees("2/2 Tinker", "Second try.")
    assert server.chats[1].text == server.chats[0].text
    assert server.chats[1].body["options"]["temperature"] == 1.5


async def test_at_name_asks_one_seat_alone_in_any_mode(server):
    async with using("m1", seat("m2", name="Old Hand"), mode="debate") as user:
        await user.ask("@old hand what do you say?")
        await user.sees("This is the answer of m2.")
    assert [chat.model for chat in server.chats] == ["m2"]
    assert "@old" not in server.chats[0].text


async def test_stop_closes_the_stream_and_continue_makes_only_the_missing_calls(server):
    server.script("m2", Reply("Half an answer", hold=threading.Event()), "A whole answer.")
    async with using("m1", "m2", "m3") as user:
        await user.send("Go")
        await user.sees("Half", "^g Stop")
        await user.runs(user.press("ctrl+g"))
        await user.sees("Half", "m2 · stopped", "m3 · not asked", "^g Continue")
        await user.until(lambda: server.open_streams == 0)
        await user.runs(user.press("ctrl+g"))
        await user.sees("A whole answer.", "answer of m3")
    assert [chat.model for chat in server.chats] == ["m1", "m2", "m2", "m3"]


async def test_stopping_one_seat_lets_the_others_go_on(server):
    server.script("m1", Reply("Rambling on", hold=threading.Event()))
    async with using("m1", "m2") as user:
        await user.send("Go")
        await user.sees("Rambling")
        await user.runs(user.press("escape", "1", "s"))
        await user.sees("m1 · stopped", "answer of m2", "1 of 2 answered")
    assert "Rambling" not in server.chats[1].text


async def test_retry_calls_that_seat_and_those_that_read_it(server):
    server.script("m2", "Weak.", "Strong.")
    async with using("m1", "m2", "m3") as user:
        await user.ask("Go")
        await user.runs(user.press("escape", "2", "r"))
        await user.sees("Strong.")
    assert [chat.model for chat in server.chats[3:]] == ["m2", "m3"]


async def test_swapping_a_model_retries_with_it(server):
    async with using("m1", "m2") as user:
        await user.ask("Go")
        await user.press("escape", "2", "R")
        await user.sees("ollama/m7")
        await user.runs(user.send("m7"))
        await user.sees("2 m7 · done")
    assert [chat.model for chat in server.chats] == ["m1", "m2", "m7:latest"]


async def test_typing_works_while_seats_stream_and_a_second_question_waits_in_the_prompt(server):
    server.script("m1", Reply("Still going", hold=threading.Event()))
    async with using("m1") as user:
        await user.send("First")
        await user.sees("Still")
        await user.press(*"next", "enter")
        await user.sees("still answering")
        assert user.prompt == "next"


async def test_ollama_down_is_explained_and_the_question_is_still_there(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
        async with using("m1") as user:
            await user.ask("My long question")
            await user.sees("m1 · failed", "ollama serve")
            assert user.prompt == "My long question"


@pytest.mark.parametrize(
    ("seats", "mode", "typed", "message"),
    [
        (["m1"], "roundtable", "  ", "The question is empty"),
        (["m1"], "debate", "Who wins?", "A debate needs two seats"),
        (["olama/m1"], "roundtable", "Hello", "olama"),
        (["m1"], "roundtable", "/halp", "Did you mean help?"),
        (["m1"], "roundtable", "/retry", "nothing to act on"),
        (["m1"], "roundtable", "@nobody hello", "is not one seat"),
    ],
)
async def test_what_cannot_be_sent_gets_a_message_and_stays_in_the_prompt(
    server, seats, mode, typed, message
):
    async with using(*seats, mode=mode) as user:
        await user.send(typed)
        await user.sees(message)
        assert user.prompt == typed
    assert not server.chats


async def test_a_question_may_begin_with_a_path(server):
    async with using("m1") as user:
        await user.ask("/etc/hosts is empty. Why?")
    assert "/etc/hosts is empty" in server.chats[0].text


async def test_reasoning_is_folded_away_until_asked_for(server):
    server.script("m1", Reply("The answer.", reasoning="Private thoughts."))
    async with using("m1") as user:
        await user.ask("Think")
        await user.sees("The answer.", "▸ reasoning")
        assert "Private" not in user.screen
        await user.press("escape", "t")
        await user.sees("Private thoughts.")


async def test_a_pane_corrects_itself_when_the_template_held_the_opening_tag(server):
    server.script("m1", "Maybe B.</think>Use A.")
    async with using("m1") as user:
        await user.ask("A or B?")
        await user.sees("Use A.")
        assert "Maybe" not in user.screen


async def test_one_key_shows_what_a_seat_was_sent_and_another_compares_the_seats(server):
    server.script("m1", Reply("Hello.", usage=(1234, 56)))
    async with using(seat("m1", persona="A pirate", seed=7), "m2") as user:
        await user.ask("Greet me")
        await user.press("escape", "1", "v")
        await user.sees("What m1 was sent", "seed 7", "Greet me", "A pirate")
        await user.press("escape", "i")
        await user.sees("This run", "1,234", "56", "m2")


async def test_copy_find_and_save_act_on_the_pane(server, tmp_path):
    reply = "Run this:\n\n```sh\nls -l\n```\n\n" + "filler\n\n" * 60 + "The needle."
    server.script("m1", reply)
    async with using("m1") as user:
        await user.ask("How?")
        await user.press("escape", "y")
        await user.until(lambda: user.app.clipboard == reply)
        await user.press("c")
        await user.until(lambda: user.app.clipboard.strip() == "ls -l")
        await user.press("g", "/")
        await user.send("needle")
        await user.sees("The needle.", "Found 1 time")
        await user.press("w")
        await user.send(str(tmp_path / "kept.md"))
        await user.sees("Saved to")
    assert (tmp_path / "kept.md").read_text() == reply + "\n"


@pytest.mark.parametrize("mode", ["roundtable", "conductor"])
async def test_a_run_finishes_on_screen_against_real_ollama(real_ollama, mode):
    async with using("smollm2:135m", "smollm2:135m", mode=mode, max_tokens=24) as user:
        await user.ask("Name a primary colour.")
        assert user.exchange.done.status == "ok"
        await user.sees("smollm2:135m (2)", " tok")
