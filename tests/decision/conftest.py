import pytest

from council_tui.engine.gate import Gate
from council_tui.settings.config import Config
from council_tui.wiring import close_providers, council_for, providers_for


@pytest.fixture
async def council(server, monkeypatch):
    """A council whose `ollama` and `anthropic` are both the scripted server."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    providers = providers_for(Config())
    yield council_for(providers, Gate())
    await close_providers(providers)
