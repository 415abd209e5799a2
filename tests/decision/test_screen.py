import re
import threading
from datetime import date, timedelta
from functools import partial

import pytest
from filelock import FileLock

from council_tui.common.errors import StorageError
from council_tui.predictions import PredictionLog
from council_tui.settings.catalogue import DOMAINS
from council_tui.settings.config import config_path
from council_tui.ui.decision.banner import spread
from tests.decision.scripts import oracle, part_of, playing, voice
from tests.driving import LARGE, SMALL, User, make_app, using
from tests.scripted import Reply

QUESTION = "Quit my job to run the app?"


async def open_form(user, question=QUESTION):
    await user.send(question)
    await user.sees("Decide: ")


async def run(user):
    await user.runs(user.press("enter"))


async def test_enter_twice_gives_a_verdict_with_its_claim(server):
    server.script("m1", playing(8, 10, 50, 90, 92))
    async with using("m1", mode="decision", size=SMALL) as user:
        await open_form(user)
        await run(user)
        await user.sees(" SPLIT ", "mean 50", "agreement 0.27", f"Claim: Going ahead succeeds: “{QUESTION}”")
        await user.sees("For: Indie CFO 90", "ten customers")


async def test_with_saving_off_no_prediction_is_logged_or_promised(server):
    config_path().parent.mkdir(parents=True)
    config_path().write_text("save = false")
    server.script("m1", playing(*[70] * 5))
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await run(user)
        await user.sees(" GO ", "Ask the Oracle")
        assert "Resolve it" not in user.screen
    assert not PredictionLog().load().records


@pytest.fixture
def held_log(server):
    """The prediction log's lock, as another council would hold it."""
    server.script("m1", playing(*[70] * 5))
    path = PredictionLog().path
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock") as lock:
        yield lock


async def test_the_screen_works_while_a_verdict_waits_for_the_log(held_log, monkeypatch):
    monkeypatch.setattr("council_tui.predictions.log.PredictionLog", partial(PredictionLog, lock_timeout=60))
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await run(user)
        await user.press(*"Hi")
        await user.sees(" GO ", "> Hi")
        assert not PredictionLog().load().records
        held_log.release()
        await user.press("ctrl+l")
        await user.sees("Open 1")


async def test_a_verdict_that_was_not_logged_says_so_until_it_is(held_log, monkeypatch):
    monkeypatch.setattr("council_tui.predictions.log.PredictionLog", partial(PredictionLog, lock_timeout=0))
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await run(user)
        await user.sees("This verdict was not logged", "another council is holding it")
        assert "Resolve it" not in user.screen
        held_log.release()
        await user.ask("/retry 1")
        await user.sees("Resolve it")
        assert "not logged" not in user.screen
    assert len(PredictionLog().load().records) == 1


async def test_quitting_waits_for_the_log_and_says_what_was_not_written(held_log, monkeypatch):
    disk = threading.Event()

    def full(*_, **__):
        disk.wait(60)
        raise StorageError("The disk is full.")

    held_log.release()
    monkeypatch.setattr("council_tui.predictions.log.append_records", full)
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await run(user)
    disk.set()
    assert user.app.keeper.verdicts.untold() == ["This verdict was not logged. The disk is full."]


async def test_every_row_of_the_form_reaches_the_job_and_the_claim_follows_the_options(server):
    server.script("m1", lambda chat: voice(20) if chat.schema else "Stay.")
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await user.press(*"Rich", "tab", "right", "tab", "tab", *"Go", "tab", *"Stay")
        await user.sees("Go proves a better choice than Stay.", "Macro, Sector")
        await user.press("tab", *"30d", "tab", *"700", "enter")
        await user.sees("not a probability")
        await user.press("backspace")
        await run(user)
        await user.sees("KILL: Stay wins", "you 70")
        job = user.exchange.job
        assert (job.context, job.domain.name, job.options) == ("Rich", "investor", ("Go", "Stay"))
        assert (job.resolve_by, job.user_score) == (date.today() + timedelta(30), 70)


async def test_a_sharpened_claim_is_not_overwritten_by_the_options(server):
    server.script("m1", playing(*[70] * 5))
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await user.press("tab", "tab", *" soon", "tab", "X", "tab", "Y")
        await run(user)
        assert user.exchange.job.claim == f"Going ahead succeeds: “{QUESTION}” soon"


async def test_what_was_typed_survives_a_cancel_and_a_declined_gate_but_not_another_decision(
    server, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    server.add_model("claude-sonnet-4-6")
    async with using("anthropic/claude-sonnet-4-6", mode="decision") as user:
        await open_form(user)
        await user.press(*"Savings", "escape")
        await user.until(lambda: user.prompt == QUESTION)
        await open_form(user, " Now.")
        await user.sees("Savings", "Now.”")
        await user.press("!", "enter")
        await user.sees("$3")
        await user.press("escape")
        await user.until(lambda: user.prompt == f"{QUESTION} Now.")
        await user.press("enter")
        await user.sees("Savings!")
        await user.press("escape")
        await user.until(lambda: user.prompt)
        await user.press("ctrl+u")
        await open_form(user, "Move to Lisbon?")
        assert "Savings" not in user.screen
    assert server.chats == []


async def test_a_card_fills_in_as_text_arrives_and_never_shows_json(server):
    hold, text = threading.Event(), voice(70, strength="# [/b] People\n**pay** already.")
    cut = text.index(" already")
    streaming = Reply(pieces=[text[:cut], text[cut:]], hold=hold)
    server.script("m1", playing(streaming, '{"score": 900}', Reply('{"gap": "Th', stop="length"), 70, 70))
    async with using("m1", mode="decision") as user:
        await open_form(user)
        await user.press("enter")
        await user.sees("Strength: # [/b] People **pay**")
        assert not re.search('[{}"]', user.screen)
        hold.set()
        await user.sees("70 for", "No usable score.", "Cut off.", "3 of 5 answered", "Ask the Oracle")
        assert not re.search('[{}"]', user.screen)


async def test_the_councils_own_oracle_is_offered_first_and_is_the_only_call(server):
    server.script("m1", playing(*[70] * 5))
    server.script("m7", oracle("wait", 50, "Nobody counted the tax."))
    async with using("m1", mode="decision", oracle_on_request="ollama/m7") as user:
        await open_form(user)
        await run(user)
        server.chats.clear()
        await user.press("escape", "o")
        await user.sees("this council's Oracle")
        await user.press("enter")
        await user.sees(" GO ", "Oracle WAIT 50", "Nobody counted the tax.", "stays on your own machines")
        assert [(chat.model, part_of(chat)) for chat in server.chats] == [("m7", "Oracle")]


async def test_a_new_domain_is_written_in_the_app_and_judges_the_next_decision(server):
    async with using("m1", mode="decision") as user:
        await user.send("/domains")
        await user.sees("A new domain")
        await user.press("enter")
        for name in ("A B", "C", "D"):
            await user.sees("Voices of a new domain")
            await user.press("s")
            await user.sees("Give it between 3 and 16")
            await user.press("a")
            await user.sees("A new voice")
            await user.press(*name, "tab", *"No", "enter")
            await user.sees("lean different ways")
        await user.press("s")
        await user.sees("Save this domain as")
        await user.press(*"home", "enter")
        await user.until(lambda: user.app.controller.lineup.domain == "home")
        await open_form(user)
        await user.sees("A B, C, D.")
    assert [voice.slug for voice in DOMAINS.load("home").voices] == ["a_b", "c", "d"]


async def test_a_built_in_domain_is_saved_as_a_copy_which_can_be_deleted(server):
    async with using("m1", mode="decision") as user:
        await user.send("/domains founder")
        await user.sees("Voices of founder")
        await user.press("x", "escape")
        await user.sees("are not saved")
        await user.press("n", "s")
        await user.sees("my-founder")
        await user.press("enter")
        await user.until(lambda: user.app.controller.lineup.domain == "my-founder")
        copy = DOMAINS.load("my-founder")
        assert (copy.name, copy.voices) == ("my-founder", DOMAINS.load("founder").voices[1:])
        await user.send("/domains my-founder")
        await user.sees("Delete domain")
        await user.press("D", "y")
        await user.until(lambda: user.app.controller.lineup.domain is None)
    assert "my-founder" not in DOMAINS.paths()


def test_the_spread_puts_each_score_on_its_own_side_of_the_bands():
    scale = "".join(
        text for text, _ in spread(dict(zip("abcdefg", (0, 39, 40, 64, 64, 65, 100), strict=True)), 20)
    )
    assert scale == "0 ●──────●┊●───2┊●─────● 100"


@pytest.mark.parametrize(
    ("step", "size"),
    [("form", SMALL), ("verdict", SMALL), ("oracle", LARGE)],
    ids=["form", "narrow", "wide"],
)
def test_it_looks_right(snap_compare, server, steady, step, size):
    override = oracle("go", 68, "Staying has a cost too.")
    server.script("m1", playing(78, 28, voice(8, "for"), 55, 57, as_oracle=override))

    async def act(pilot):
        user = User(pilot)
        await user.until(lambda: user.app.controller.infos)
        await open_form(user)
        if step != "form":
            await run(user)
        await user.settle()

    app = make_app("m1", mode="decision", oracle="ollama/m1" if step == "oracle" else None)
    assert snap_compare(app, terminal_size=size, run_before=act)
