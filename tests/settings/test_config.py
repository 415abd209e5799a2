import pytest

from council_tui.cli.main import main
from council_tui.common.errors import UsageError
from council_tui.settings.config import Config, load_config
from council_tui.wiring import close_providers, providers_for
from tests.scripted import Reply, ScriptedServer
from tests.setting_up import write_setting

CLEAN = 'preload = false\ntheme = "light"\n\n[providers.lab]\nprotocol = "chat"\nbase_url = "http://box/v1"\n'


def test_with_no_file_the_defaults_hold():
    assert load_config() == Config()


@pytest.mark.parametrize("text", ["", "\n\n", "# nothing yet\n", "\ufeff", "version = 1"])
def test_an_empty_file_means_the_defaults(text):
    write_setting("config.toml", text)
    assert load_config() == Config()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.rstrip().replace('"', "'"),
        CLEAN.replace("\n", "  # why\n\t"),
        CLEAN.replace("false", '"false"'),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    write_setting("config.toml", text)
    config = load_config()
    assert (config.preload, config.theme, config.providers["lab"].base_url) == (
        False,
        "light",
        "http://box/v1",
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("prelod = false", "prelod is not a known key. Did you mean preload?"),
        ("safe = 2", "safe"),
        ('[providers.lab]\nbase_url = "http://box"', "providers.lab.protocol is missing"),
        ('[providers.lab]\nprotocol = "chat"', "providers.lab.base_url is missing"),
        ('[providers.lab]\nprotocol = "openai"', "providers.lab.protocol"),
        ("bell = true\ntheme = light", "line 2"),
        ("version = 2", "version"),
        ("bell = true".encode("utf-16"), "UTF-8"),
        pytest.param("#" * 2**21, "1 MB", id="huge"),
    ],
)
def test_a_fault_exits_2_and_names_the_file_and_the_key(server, capsys, content, words):
    write_setting("config.toml", content)
    assert main(["ask", "Why?", "-m", "ollama/m1"]) == 2
    said = capsys.readouterr().err
    assert "config.toml" in said
    assert words in said
    assert not server.requests


@pytest.mark.parametrize("key", ["api_key", "api_key_env", "protocol"])
def test_a_key_pasted_into_the_file_is_never_quoted(key):
    write_setting("config.toml", f'[providers.lab]\n{key} = "sk-0123456789abcdef0123456789"')
    with pytest.raises(UsageError) as refusal:
        load_config()
    assert "0123456789" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("localhost", "http://localhost:11434"),
        ("127.0.0.1:11434", "http://127.0.0.1:11434"),
        ("http://localhost:11434/v1/", "http://localhost:11434"),
        ("", "http://127.0.0.1:11434"),
    ],
)
def test_ollama_host_is_completed(monkeypatch, host, url):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert providers_for(Config())["ollama"].endpoint.base_url == url


def test_the_environment_beats_the_file(monkeypatch):
    write_setting("config.toml", '[providers.ollama]\nbase_url = "http://from-file:1"')
    assert providers_for(load_config())["ollama"].endpoint.host == "from-file"
    monkeypatch.setenv("OLLAMA_HOST", "from-environment")
    assert providers_for(load_config())["ollama"].endpoint.host == "from-environment"


async def test_a_proxy_sees_nothing_of_a_loopback_host(server, monkeypatch):
    with ScriptedServer() as proxy:
        proxy.script("/api/tags", Reply(status=502))
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, proxy.url)
        providers = providers_for(Config())
        assert len(await providers["ollama"].models()) == 8
        await close_providers(providers)
        assert not proxy.requests


def test_a_broken_link_is_not_taken_for_no_settings(tmp_path):
    path = write_setting("config.toml", "")
    path.unlink()
    path.symlink_to(tmp_path / "moved.toml")
    with pytest.raises(UsageError, match=r"Cannot read .*config\.toml"):
        load_config()
