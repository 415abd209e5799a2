import os
import re

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

USER_SETTINGS = re.compile(r"(OLLAMA|OPENAI|ANTHROPIC|OPENROUTER)_.*|NO_COLOR|TMUX|STY|HOST|PORT")


@pytest.fixture(autouse=True)
def fresh_user(tmp_path, monkeypatch):
    """No test sees the developer's own settings, keys or Ollama."""
    for name in filter(USER_SETTINGS.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def server(fresh_user, monkeypatch):
    """A scripted model server on loopback, which is also the `ollama` provider."""
    from tests.scripted import ScriptedServer

    with ScriptedServer() as scripted:
        monkeypatch.setenv("OLLAMA_BASE_URL", scripted.url)
        yield scripted


@pytest.fixture
def real_ollama(fresh_user, monkeypatch):
    """The URL of a real Ollama, which is also the `ollama` provider."""
    if not (url := os.environ.get("REAL_OLLAMA_URL")):
        pytest.skip('needs real Ollama: eval "$(scripts/real-ollama.sh start)"')
    monkeypatch.setenv("OLLAMA_BASE_URL", url)
    return url


@pytest.fixture
def steady(monkeypatch):
    """Times and ports that are the same in every picture."""
    from council_tui.engine.events import Timing

    monkeypatch.setattr("council_tui.engine.reply.Reply.timing", lambda *_: Timing(5.1, 0.4, 1.2, 41))
    monkeypatch.setattr("council_tui.providers.endpoints.Endpoint.place", "127.0.0.1:11434")
    monkeypatch.setattr("council_tui.ui.chrome.clock", lambda seconds: "0:14")
    monkeypatch.setattr("council_tui.ui.widgets.pane._Speedometer.words", lambda _: "~41 tok/s")
