import pytest

from tests.setting_up import making_councils


@pytest.fixture
async def council(server, monkeypatch):
    """A council whose `ollama` and `anthropic` are both the scripted server."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
    async with making_councils() as make:
        yield make()
