import threading

import pytest

from council_tui.cli.doctor import hosts
from council_tui.cli.main import main
from council_tui.common.paths import config_dir, data_dir
from council_tui.engine.seats import Seat
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory, remember
from tests.scripted import Reply, ScriptedServer
from tests.setting_up import write_setting

KEY = "sk-0123456789abcdef0123456789"


@pytest.fixture
def check(server, capsys):
    """The exit status, the lines to fix, and the whole report."""

    def check():
        status = main(["doctor"])
        out = capsys.readouterr().out
        return status, [line for line in out.splitlines() if line.startswith("  FIX")], out

    return check


def test_a_healthy_setup_is_described_without_calling_a_model_or_writing(server, check, tmp_path):
    server.loaded["m2"] = 4096
    status, fixes, out = check()
    assert (status, fixes) == (0, [])
    for fact in (config_dir(), data_dir(), server.url, "8 chat models", "0.24.0", "m2:latest on CPU"):
        assert str(fact) in out
    assert {each.path for each in server.requests} == {"/api/tags", "/api/show", "/api/ps", "/api/version"}
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("config.toml", "prelod = true", "Did you mean preload?"),
        ("config.toml", "[[[", "not valid TOML"),
        ("config.toml", 'theme = "ligth"', "Did you mean light?"),
        ("config.toml", '[keys]\nzom = "f9"', "Did you mean zoom?"),
        ("config.toml", '[providers.lab]\nprotocol = "chat"', "base_url is missing"),
        ("councils/a.toml", 'seats = ["llama"]', "names no provider"),
        ("councils/a.toml", 'mode = "decision"\ndomain = "nope"', "no domain named 'nope'"),
        ("domains/a.toml", "voices = 3", "voices"),
        ("rubrics/a.toml", "criteria = 3", "criteria"),
        ("themes/a.toml", 'primary = "\\u001b[2J"', "not a colour"),
        ("personas.toml", "Lawyer = 3", "Lawyer"),
    ],
)
def test_a_broken_file_is_named_and_the_rest_is_still_checked(check, name, text, words):
    write_setting(name, text)
    status, [fix], out = check()
    assert status == 2
    assert name in fix
    assert words in fix
    assert "8 chat models" in out


def test_every_bad_variable_is_reported(check, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY} and more")
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", "ftp://")
    status, fixes, out = check()
    assert (status, len(fixes)) == (2, 2)
    assert "8 chat models" in out
    assert KEY not in out


def test_a_refused_key_is_named_but_never_shown(server, check, monkeypatch):
    server.script("/v1/models", Reply(status=401, error=f"Wrong key {KEY}"))
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"http://me:hunter2@127.0.0.1:{server.port}/v1")
    monkeypatch.setenv("OPENAI_COMPAT_API_KEY", KEY)
    status, [fix], out = check()
    assert status == 1
    assert "OPENAI_COMPAT_API_KEY" in fix
    assert KEY not in out
    assert "hunter2" not in out


def test_hosts_are_asked_together_and_a_silent_one_is_given_up(server, check, monkeypatch):
    monkeypatch.setattr(hosts, "HOST_SECONDS", 2)
    with ScriptedServer() as other:
        # Ollama answers only once the host after it has been asked, and that host never answers.
        asked = threading.Event()
        server.script("/api/version", Reply(raw='{"version": "1"}', hold_start=asked))
        other.script("/v1/models", lambda _: asked.set() or Reply(hold_start=threading.Event()))
        monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{other.url}/v1")
        status, [fix], _ = check()
    assert status == 1
    assert "no answer in 2 seconds" in fix
    assert "OPENAI_COMPAT_BASE_URL" in fix


def test_an_ollama_with_no_models_gets_a_remedy(server, check):
    server.models.clear()
    status, [fix], _ = check()
    assert status == 1
    assert "ollama pull" in fix


def test_seats_of_the_last_roster_that_cannot_answer_are_named(check):
    remember(Memory(lineup=Lineup(seats=tuple(map(Seat.parse, ["ollama/m1", "ollama/m9", "openai/x"])))))
    _, [pull, key], _ = check()
    assert "ollama pull m9" in pull
    assert "OPENAI_API_KEY" in key


def test_a_data_folder_that_cannot_be_written_is_named(check, tmp_path):
    (tmp_path / "data").write_text("a file")
    status, fixes, _ = check()
    assert status == 1
    assert "Nothing can be saved" in fixes[0]
