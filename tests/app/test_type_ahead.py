"""Over a slow link, many keys arrive in one packet."""

from tests.decision.scripts import playing
from tests.driving import SMALL, using


async def test_keys_for_a_dialog_reach_it_and_are_never_sent_as_a_question(server):
    async with using("m1") as user:
        await user.burst("ctrl+p", *"theme", "enter", *"light", "enter", *"Hello")
        await user.until(lambda: user.prompt == "Hello")
        assert user.app.controller.memory.theme == "light"
    assert not server.chats


async def test_three_settings_of_one_model_are_seated_in_one_packet_and_told_apart(server):
    def temperature(value):
        return ("e", *["down"] * 4, *value, "enter")

    async with using("m1", size=SMALL) as user:
        await user.burst("ctrl+r", *temperature("0"), "d", *temperature("0.7"), "d", *temperature("2"))
        await user.runs(user.burst("escape", *"Go on", "enter"))
        await user.sees("m1 · temp 0 ·", "m1 (2) · temp 0.7", "m1 (3) · temp 2", "/compare")
        assert [chat.body["options"]["temperature"] for chat in server.chats] == [0, 0.7, 2]
        await user.send("/compare")
        await user.sees("m1 (2) │ temp 0.7 │")


async def test_a_decision_and_its_form_are_typed_ahead(server):
    server.script("m1", playing(*[70] * 5))
    async with using("m1") as user:
        await user.runs(user.burst(*"/mode decision", "enter", *"Quit?", "enter", *"Rich", "enter"))
        assert (user.exchange.job.question, user.exchange.job.context) == ("Quit?", "Rich")


async def test_keys_typed_ahead_of_the_gate_approve_nothing(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    server.add_model("claude-sonnet-4-6")
    async with using("anthropic/claude-sonnet-4-6") as user:
        await user.burst(*"Why", "enter", *["y", "enter"] * 10, *"y" * 20)
        await user.sees("Nothing has been sent")
        await user.settle()
    assert not server.chats
