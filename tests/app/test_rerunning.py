"""A remedy that is followed takes effect on the next try."""

from tests.driving import using
from tests.scripted import Reply


def sent(server, option):
    return [(chat.model, chat.body["options"].get(option)) for chat in server.chats]


async def set_temperature(user, text):
    await user.send("/edit")
    await user.sees("Temperature")
    await user.press(*["down"] * 4, *text, "enter")
    await user.sees(f"temp {text}")
    if user.app.main.scope != "prompt":
        await user.press("escape")


async def test_continuing_takes_the_raised_reply_limit_and_keeps_what_was_finished(server):
    server.script("m1", "A draft.", Reply("", stop="length"), "The answer.")
    server.script("m2", "A review.", Reply("", stop="length"))
    async with using("m1", "m2", mode="conductor", max_tokens=50) as user:
        await user.ask("Go")
        await user.sees("Continue the run")
        server.chats.clear()
        await user.press("f2")
        await user.sees("Reply limit")
        await user.press(*"900", "enter")
        await user.runs(user.press("ctrl+g"))
        await user.sees("The answer.")
    assert sent(server, "num_predict") == [("m1", 900)]


async def test_a_retry_takes_the_seat_as_it_was_since_edited(server):
    async with using("m1") as user:
        await user.ask("Go")
        await set_temperature(user, "0.5")
        await user.ask("/retry 1")
    assert sent(server, "temperature") == [("m1", None), ("m1", 0.5)]


async def test_an_edit_that_would_undo_finished_turns_waits_for_the_next_question(server):
    async with using("m1", "m2", mode="conductor") as user:
        await user.ask("Go")
        await set_temperature(user, "0.5")
        server.chats.clear()
        await user.press("escape", "0")
        await user.runs(user.press("r"))
        assert "m1 keeps its earlier options here. f5 asks again" in user.told
    assert sent(server, "temperature") == [("m1", None)]
