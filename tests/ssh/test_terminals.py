"""The terminals and locales that a remote machine may have."""

import subprocess

import pytest

from tests.ssh.terminal import COUNCIL, CTRL_O, CTRL_Q


@pytest.mark.parametrize(
    "environment",
    [{"TERM": "screen", "LANG": "C"}, {"TERM": "linux"}, {"TERM": "xterm-256color", "LC_ALL": "C"}],
    ids=lambda environment: " ".join(environment.values()),
)
def test_a_question_is_answered_and_found_in_the_history(server, terminal, environment):
    server.script("m1", "Crème brûlée — always.")
    app = terminal(*COUNCIL, "-m", "ollama/m1", size=(80, 24), COLORTERM="", **environment)
    app.sees("Ask the council")
    app.type("Déjà vu?\r")
    app.sees("Déjà vu?", "Crème brûlée — always.", "done")
    app.type(CTRL_O)
    app.sees("History", "1 conversation", "Déjà vu?")
    app.type(CTRL_Q)
    assert app.ended() == 0 and app.is_restored
    assert b"38;2;" not in app.output  # None of these has said that it shows 24-bit colour.


def test_keys_that_arrive_in_one_packet_act_in_order(server, terminal):
    app = terminal(*COUNCIL, "-m", "ollama/m1", size=(80, 24))
    app.sees("Ask the council")
    app.type("\x10mode\r\x12d\x12Not sent")
    app.sees("[Conductor]", "● m1 (2)", "> Not sent")
    assert not server.chats


def test_without_a_terminal_it_points_to_council_ask(server):
    ran = subprocess.run(COUNCIL, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert ran.returncode == 2 and "council ask" in ran.stderr
