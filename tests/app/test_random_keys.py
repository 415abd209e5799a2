import json
import os
import random

import pytest

from council_tui.engine.modes import MODES
from council_tui.ui.actions import ACTIONS
from tests.decision.scripts import oracle, voice
from tests.driving import using
from tests.panel.table import by_place, shown
from tests.scripted import Reply

# A longer search: COUNCIL_FUZZ_KEYS=2000 COUNCIL_FUZZ_SEED=7
STEPS = int(os.environ.get("COUNCIL_FUZZ_KEYS", "40"))
SEED = int(os.environ.get("COUNCIL_FUZZ_SEED", "1"))
USABLE = [action for action in ACTIONS.values() if action.id != "quit"]
KEYS = [key for action in USABLE for key in action.keys.split(",") if key]
KEYS += ["escape", "enter", "tab", "up", "down", "0", "1", "2", "y", "n", "backspace", "ctrl+c"] * 3
ARGUMENTS = ["", "", "", "1", "2", "0", "99", "m2", "ollama/m3", "[/b]", "light", "notes.md", *MODES]


def any_part(received):
    """A model that answers, argues, scores and decides."""
    asked = json.dumps(received.schema)
    if "override_reason" in asked:
        return oracle("go", 70, "Why not?")
    if received.schema:
        return Reply(by_place(received) if shown(received) else voice(70), delay=0.002)
    return Reply("Some *words* here. " * 8 + "\n\n```sh\nls\n```\n\nPosition: yes", "Hm.", delay=0.003)


@pytest.mark.parametrize("mode", MODES)
async def test_random_keys_commands_clicks_and_resizes_break_nothing(server, tmp_path, monkeypatch, mode):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VISUAL", "true")
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "notes.md").write_text("Pears keep.")
    for model in ("m1", "m2", "m3"):
        server.script(model, any_part)
    chance = random.Random(f"{SEED} {mode}")
    async with using("m1", "m2", "m3", mode=mode) as user:

        async def send(text):
            for _ in range(6):
                if user.app.screen is not user.app.main:
                    await user.press("escape")
            user.app.main.prompt.set_text(text)
            user.app.main.prompt.submit()
            await user.pilot.pause()

        for step in range(STEPS):
            kind, (width, height) = chance.random(), user.app.size
            if step % 25 == 0:
                await send(f"/mode {mode}")
                await send("Is it so?")
                await user.press(*["enter"] * (mode == "decision"))
                if step % 50 == 0:
                    await user.until(lambda: server.chats)
            elif kind < 0.08:
                await user.pilot.resize_terminal(chance.randint(4, 220), chance.randint(2, 60))
            elif kind < 0.16:
                await user.pilot.click(offset=(chance.randrange(width), chance.randrange(height)))
            elif kind < 0.45:
                await send(f"/{chance.choice(USABLE).id} {chance.choice(ARGUMENTS)}")
            else:
                await user.burst(*chance.choices(KEYS, k=chance.choice((1, 1, 2, 6))))
        assert user.app.is_running
    assert not user.app.return_code
