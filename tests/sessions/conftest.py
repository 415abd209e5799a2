import pytest


@pytest.fixture
def quick_checkpoints(monkeypatch):
    monkeypatch.setattr("council_tui.sessions.log.CHECKPOINT_SECONDS", 0.01)


@pytest.fixture
def metered(server, monkeypatch):
    """The `compat` provider, at $1,000 for a million tokens in and $2,000 out."""
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_COMPAT_API_KEY", "sk-never-in-a-log")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_IN", "1000")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_OUT", "2000")
