import pytest

from council_tui.providers.endpoints import ProviderTable
from council_tui.providers.registry import build_providers


@pytest.fixture
async def connect(request):
    """Makes a provider for the scripted server, or for `base_url`, and closes it afterwards."""
    made = []

    def connect(protocol, *, name="lab", key=None, **table):
        url = table.pop("base_url", None) or request.getfixturevalue("server").url
        table = ProviderTable(protocol, url, api_key_env=key and "LAB_KEY", **table)
        made.append(build_providers({"LAB_KEY": key or ""}, {name: table})[name])
        return made[-1]

    yield connect
    for provider in made:
        await provider.aclose()
