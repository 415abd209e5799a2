"""Whatever a person does, in whatever order, the log holds what the app holds."""

import random
from itertools import count

import pytest

from council_tui.sessions.loading import open_session
from tests.driving import using
from tests.engine.chance import Host

STEPS = 5
AFTERWARDS = ("/again", "/retry", "/more", "/reverse", "/earlier", "/next-pane", "/continue")
MODES = ("roundtable", "conductor", "debate", "panel", "decision")


def held(transcript):
    return [
        (each.job, each.job.documents, each.result, {key: turn.text for key, turn in each.turns.items()})
        for each in transcript.exchanges
    ]


@pytest.mark.parametrize("seed", range(4))
async def test_the_log_reads_back_as_the_app_holds_it(server, tmp_path, seed):
    chance, numbers = random.Random(seed), count()
    Host(server, seed, fault_rate=0)

    def paper():
        (path := tmp_path / f"paper{next(numbers)}.txt").write_text(f"Quince {path.name} keeps.")
        return path

    async with using("m1", "m2") as user:
        council = user.app.controller.council

        async def do(text):
            await user.send(text)
            if text.startswith("Which") and user.app.controller.lineup.mode == "decision":
                await user.until(lambda: user.app.screen is not user.app.main)
                await user.press("enter")  # Accept the claim.
            await user.until(lambda: not (council.busy or user.app.controller.activity))
            await user.settle()
            while user.app.screen is not user.app.main:
                await user.press("escape")
            user.app.main.prompt.set_text("")
            user.app.main.prompt.focus()

        for _ in range(STEPS):
            preparing = ["/new", "/detach", f"/attach {paper()}", f"/mode {chance.choice(MODES)}"]
            question = f"{chance.choice(['', '', '@m2 '])}Which fruit, {next(numbers)}?"
            for text in (*chance.sample(preparing, 2), question, *chance.sample(AFTERWARDS, 2)):
                await do(text)
            saved = open_session(user.app.keeper.session_id)
            assert (held(saved.transcript), saved.warning) == (held(council.transcript), None)
