"""`council ask` among pipes, signals, locales and terminals."""

import os
import pty
import signal
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from council_tui.common import limits
from tests.cli.running import council, events_in, seats, started, wait_until
from tests.decision.scripts import playing
from tests.scripted import Reply

ENDLESS = Reply("More and more. ", endless="text", delay=0.01)


def imported_by(*arguments):
    done = council(*arguments, PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0
    packages = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "council_tui" in packages
    return packages


def test_help_loads_nothing_heavy():
    assert not imported_by("--help") & {"textual", "httpx", "pydantic", "asyncio", "rich"}


def test_ask_loads_neither_textual_nor_pydantic(server):
    server.script("m1", "Yes.")
    assert not imported_by("ask", "Why?", *seats("m1")) & {"textual", "pydantic", "rich"}


def test_words_are_printed_before_the_reply_ends(server):
    server.script("m1", Reply("First second.", hold=(hold := threading.Event())))
    with started("ask", "Why?", *seats("m1")) as process:
        assert process.stdout.read(5) == b"First"
        hold.set()
        assert process.communicate(timeout=20)[0] == b" second.\n"


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_closes_the_streams_and_done_is_last(server, stop, status):
    for model in ("m1", "m2"):
        server.script(model, ENDLESS)
    with started("ask", "Why?", "--json", "--mode", "panel", *seats("m1", "m2")) as process:
        wait_until(lambda: server.open_streams == 2)
        process.send_signal(stop)
        out, err = process.communicate(timeout=20)
    events = events_in(out)
    assert process.returncode == status and b"Traceback" not in err
    assert [each["event"] for each in events[-3:]] == ["participant_error", "participant_error", "done"]
    assert events[-1]["status"] == "cancelled"
    wait_until(lambda: server.open_streams == 0)


def test_ctrl_c_during_a_download_still_prints_done(server):
    server.script("/paper.pdf", Reply(hold_start=threading.Event()))
    with started("ask", "Why?", "--json", "--attach", f"{server.url}/paper.pdf", *seats("m1")) as process:
        wait_until(lambda: server.requests)
        process.send_signal(signal.SIGINT)
        [done] = events_in(process.communicate(timeout=20)[0])
    assert (process.returncode, done["status"]) == (130, "cancelled")


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_stops_the_model_quietly(server, form):
    server.script("m1", ENDLESS)
    with started("ask", "Why?", *form, *seats("m1")) as process:
        wait_until(lambda: server.open_streams)
        process.stdout.close()
        assert process.wait(20) == 1
        assert b"Error" not in process.stderr.read()


def test_a_closed_pipe_stops_a_debate_that_has_printed_nothing(server):
    for model in ("m1", "m2"):
        server.script(model, Reply("Never ends.", hold=threading.Event()))
    with started("ask", "Why?", "--mode", "debate", *seats("m1", "m2")) as process:
        wait_until(lambda: server.open_streams == 2)
        process.stdout.close()
        assert process.wait(20) == 1


@pytest.mark.parametrize(("closed", "output"), [(1, b""), (2, b"Yes.\n")])
def test_a_stream_that_was_never_open_does_no_harm(server, closed, output):
    server.script("m1", "Yes.")
    with started("ask", "Why?", *seats("m1"), preexec_fn=lambda: os.close(closed)) as process:
        assert (process.communicate(timeout=20)[0], process.returncode) == (output, 0)


def test_a_closed_standard_error_does_not_spoil_the_result(server):
    server.script("m1", "Yes.")
    with started("ask", "Why?", *seats("m1")) as process:
        process.stderr.close()
        assert (process.stdout.read(), process.wait(20)) == (b"Yes.\n", 0)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["ask Why? -m ollama/m1", "predictions export", "sessions list"])
def test_a_full_disk_is_reported(server, command):
    server.script("m1", "Yes.")
    with Path("/dev/full").open("w") as full, started(*command.split(), stdout=full) as process:
        assert process.stderr.read().endswith(b"No space left on device. Send it elsewhere.\n")
        assert process.wait(20) == 1


def test_piped_text_keeps_every_character_in_an_ascii_locale(server):
    server.script("m1", "é日🙂")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = council("ask", "-", "--json", *seats("m1"), stdin="\ufeffCafé?\r\n日本\r\n".encode(), **ascii_only)
    assert events_in(done.stdout)[0]["job"]["question"] == "Café?\n日本"
    assert council("ask", "Café?", *seats("m1"), LC_ALL="C").stdout == "é日🙂\n"
    assert council("ask", "Why?", *seats("m1"), **ascii_only).stdout == "é日🙂\n"
    assert "Café?" in server.chats[1].text


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"caf\xe9?", "not UTF-8"),
        (b"", "empty"),
        (b"x" * (limits.QUESTION_CHARACTERS * 4 + 9), "over 1,000,000"),
    ],
    ids=["latin-1", "empty", "huge"],
)
def test_bad_standard_input_is_refused_by_cause(server, data, said):
    done = council("ask", "-", *seats("m1"), stdin=data)
    assert (done.returncode, server.requests) == (2, [])
    assert said in done.stderr


def test_standard_input_can_be_an_attachment(server):
    server.script("m1", "Fine.")
    assert council("ask", "Review it.", "--attach", "-", *seats("m1"), stdin=b"+ return 42").returncode == 0
    assert "+ return 42" in server.chats[0].text


def test_a_terminal_gets_the_outcome_laid_out(server):
    server.script(
        model := "a-model-with-a-name-too-long-for-any-column",
        playing(72, 76, 80, 84, 88, consensus="Use List<T> and <b>wait</b>."),
    )
    terminal, its_end = pty.openpty()
    shown = b""
    with started("ask", "Quit?", "--mode", "decision", *seats(model), stdout=its_end):
        os.close(its_end)
        with os.fdopen(terminal, "rb", buffering=0) as screen, suppress(OSError):
            while data := screen.read(4096):
                shown += data
    assert b"Use List<T> and <b>wait</b>." in shown
    assert "…".encode() not in shown
    assert b"Claim:" in shown and b"**" not in shown and b"| --- |" not in shown


def test_an_output_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert council("predictions", "export", "-o", "~draft.csv").returncode == 0
    assert "prediction_id" in (tmp_path / "~draft.csv").read_text()
