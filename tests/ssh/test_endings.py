"""However the app ends, nothing is lost and nothing goes on being billed."""

import signal
import sys
from threading import Event

import psutil
import pytest

from council_tui.common.paths import data_dir
from council_tui.sessions.folder import saved_logs
from council_tui.sessions.loading import open_session
from tests.scripted import Reply
from tests.sessions.saving import records, said
from tests.ssh.terminal import COUNCIL, CTRL_G, CTRL_Q, F4, is_gone

SEATS = ("-m", "ollama/m1", "-m", "ollama/m2")
HALF_DONE = [[("done", "Apples keep well."), ("interrupted", "Quince")]]


@pytest.fixture
def mid_run(server, terminal):
    """The first seat has answered, the second has stalled, and a follow-up is half typed."""
    server.script("m1", "Apples keep well.")
    server.script("m2", Reply("Quince never ends.", hold=Event()), "Quince is fine.")
    app = terminal(*COUNCIL, *SEATS)
    app.sees("Ask the council")
    app.type("Which fruit?\r")
    app.sees("Quince")
    app.type("and in winter")
    app.sees("and in winter")
    return app


def kept_drafts():
    return "".join(path.read_text() for path in (data_dir() / "desks").glob("*.json"))


def test_a_hang_up_saves_the_run_and_closes_its_streams(server, mid_run):
    mid_run.hang_up()
    assert mid_run.ended() == 128 + signal.SIGHUP
    mid_run.until(lambda: server.open_streams == 0)
    assert said(open_session().transcript) == HALF_DONE
    assert "and in winter" in kept_drafts()


def test_sigterm_gives_the_terminal_back_too(server, mid_run):
    mid_run.process.terminate()
    assert mid_run.ended() == 128 + signal.SIGTERM
    assert mid_run.is_restored and b"Traceback" not in mid_run.output
    assert said(open_session().transcript) == HALF_DONE


def test_quitting_in_mid_run_says_how_to_resume(server, mid_run):
    mid_run.type(CTRL_Q)
    assert mid_run.ended() == 0 and mid_run.is_restored
    assert f"council --resume {open_session().id}".encode() in mid_run.output
    assert said(open_session().transcript) == HALF_DONE


def test_after_kill_9_a_plain_start_offers_the_run_and_has_the_prompt(server, terminal, mid_run):
    [session_id] = saved_logs()
    mid_run.until(
        lambda: "winter" in kept_drafts() and records(session_id)[-1]["event"] != "participant_status"
    )
    mid_run.process.kill()
    mid_run.ended()

    app = terminal(*COUNCIL)
    app.sees("Your last run was interrupted", "Which fruit?")
    app.type("y")
    app.sees("Apples keep well.", "Quince", "interrupted", "and in winter")
    assert len(server.chats) == 2
    app.type(CTRL_G)
    app.sees("Quince is fine.")
    assert [chat.model for chat in server.chats] == ["m1", "m2", "m2"]


def test_a_run_that_outlives_its_link_is_followed_and_not_repeated(server, terminal):
    server.script("m1", Reply("Quince is fine.", hold=(release := Event())))
    old = terminal(*COUNCIL, "-m", "ollama/m1")
    old.sees("Ask the council")
    old.type("Which fruit?\r")
    old.sees("Quince")
    new = terminal(*COUNCIL, "--resume")
    new.sees("still going in another council", "Quince")
    release.set()
    new.sees("Quince is fine.")
    new.until(lambda: "still going" not in new.screen)
    assert len(server.chats) == 1 and "interrupted" not in new.screen


def test_no_save_leaves_nothing_of_what_was_said(server, terminal):
    server.script("m1", "Apples keep well.")
    app = terminal(*COUNCIL, "-m", "ollama/m1", "--no-save")
    app.sees("Ask the council")
    app.type("Which fruit?\rmore fruit")
    app.sees("Apples keep well.", "more fruit")
    app.type(CTRL_Q)
    assert app.ended() == 0 and b"--resume" not in app.output
    assert not any(b"fruit" in path.read_bytes() for path in data_dir().rglob("*") if path.is_file())


def editor(tmp_path, code):
    script = tmp_path / "my editor.py"
    script.write_text(f"import pathlib, sys\npath = pathlib.Path(sys.argv[1])\n{code}")
    return {"VISUAL": "", "EDITOR": f"'{sys.executable}' '{script}'"}


def test_the_editor_gets_the_prompt_and_the_keyboard(server, terminal, tmp_path):
    code = "path.write_bytes(f'\\ufeff{path.read_text()}\\r\\n{input(\"more: \")}\\r\\n'.encode())"
    app = terminal(*COUNCIL, "-m", "ollama/m1", **editor(tmp_path, code))
    app.sees("Ask the council")
    app.type("Which fruit?")
    app.sees("Which fruit?")
    app.type(F4)
    app.sees("more:")
    app.type("In winter.\r")
    app.until(lambda: app.output.count(b"\x1b[?1049h") == 2 and "more:" not in app.screen)
    app.sees("In winter.")
    app.type("\r")
    app.until(lambda: server.chats)
    assert open_session().last_run.job.question == "Which fruit?\nIn winter."


@pytest.mark.parametrize("ending", ["hang_up", "terminate"])
def test_an_ending_in_the_editor_keeps_what_it_saved_and_leaves_no_orphan(server, terminal, tmp_path, ending):
    code = "path.write_text('A long question')\ninput('saved')"
    app = terminal(*COUNCIL, "-m", "ollama/m1", **editor(tmp_path, code))
    app.sees("Ask the council")
    app.type(F4)
    app.until(lambda: "A long question" in kept_drafts())
    [child] = psutil.Process(app.process.pid).children()
    app.hang_up() if ending == "hang_up" else app.process.terminate()
    assert app.ended() > 128
    assert ending == "hang_up" or app.is_restored
    app.until(lambda: is_gone(child))
    assert "A long question" in kept_drafts()
