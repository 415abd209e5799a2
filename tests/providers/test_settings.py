import subprocess
import sys
from decimal import Decimal

import pytest

from council_tui.common.errors import UsageError
from council_tui.common.validation import validated
from council_tui.providers.endpoints import ProviderTable
from council_tui.providers.registry import build_providers, missing_provider_remedy
from tests.providers.calling import KEY, call
from tests.scripted import ScriptedServer


def endpoints(environ, **tables):
    tables = {name: validated(ProviderTable, table) for name, table in tables.items()}
    return {name: provider.endpoint for name, provider in build_providers(environ, tables).items()}


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("localhost", "http://localhost:11434"),
        ("127.0.0.1:11434", "http://127.0.0.1:11434"),
        ("http://localhost:11434/v1/", "http://localhost:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("::", "http://[::1]:11434"),
        ("[::1]:99", "http://[::1]:99"),
        (' "GPU-box" \r', "http://gpu-box:11434"),
        ("HTTPS://example.com/ollama/api", "https://example.com/ollama"),
        ("https://me:secret@example.com", "https://example.com"),
    ],
)
def test_ollamas_address_is_filled_in(written, url):
    assert endpoints({"OLLAMA_HOST": written})["ollama"].base_url == url


@pytest.mark.parametrize(
    ("prefix", "written", "url"),
    [
        ("OPENAI_COMPAT", "localhost:8000", "http://localhost:8000/v1"),
        ("OPENAI_COMPAT", "http://localhost:8000/v1/", "http://localhost:8000/v1"),
        ("OPENAI_COMPAT", "api.groq.com/openai/v1/chat/completions", "https://api.groq.com/openai/v1"),
        ("OPENAI_COMPAT", "https://example.com/v1beta/openai/", "https://example.com/v1beta/openai"),
        ("OPENROUTER", "https://openrouter.ai", "https://openrouter.ai/api/v1"),
        ("ANTHROPIC", "https://example.com/anthropic", "https://example.com/anthropic/v1"),
        ("ANTHROPIC", "https://example.com/v1", "https://example.com/v1"),
    ],
)
def test_a_base_url_works_with_or_without_v1(prefix, written, url):
    _, added = endpoints({f"{prefix}_BASE_URL": written, f"{prefix}_API_KEY": KEY}).values()
    assert added.base_url == url


def test_only_providers_that_are_set_up_exist():
    assert list(endpoints({"OPENAI_API_KEY": " "}, anthropic={"retention": "zero"})) == ["ollama"]
    assert list(endpoints({"ANTHROPIC_API_KEY": KEY})) == ["ollama", "anthropic"]


def test_openai_speaks_responses_at_home_and_chat_elsewhere():
    urls = ("", "https://api.openai.com", "http://localhost:8000")
    found = [endpoints({"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": url})["openai"].protocol for url in urls]
    assert found == ["responses", "responses", "chat"]


def test_the_environment_beats_the_file():
    environ = {"OLLAMA_BASE_URL": "a", "OLLAMA_HOST": "b", "OPENAI_API_KEY": KEY, "OPENAI_PRICE_IN": "$2.50"}
    found = endpoints(
        environ, ollama={"base_url": "c", "concurrency": 2}, openai={"price_in": 9, "price_out": 0.1}
    )
    assert (found["ollama"].host, found["ollama"].concurrency) == ("a", 2)
    assert (found["openai"].price.input, found["openai"].price.output) == (Decimal("2.5"), Decimal("0.1"))


def test_the_key_for_ollama_com_goes_nowhere_else():
    hosts = ("localhost", "ollama.com")
    keys = [endpoints({"OLLAMA_API_KEY": KEY, "OLLAMA_HOST": host})["ollama"].key for host in hosts]
    assert [key is not None for key in keys] == [False, True]


@pytest.mark.parametrize(
    ("variable", "value", "named"),
    [
        *(
            ("OPENAI_PRICE_IN", price, "OPENAI_PRICE_IN")
            for price in ("-1", "cheap", "2,50", "nan", "inf", "1e99")
        ),
        ("OPENAI_PRICE_IN", "2", "OPENAI_PRICE_OUT"),
        *(
            ("OLLAMA_HOST", url, "OLLAMA_HOST")
            for url in ("ftp://a", "a:port", "a b", "http://", "[::1", "a:99999")
        ),
        ("OPENAI_BASE_URL", f"https://example.com/v1?key={KEY}", "OPENAI_BASE_URL"),
        ("OPENAI_API_KEY", f"{KEY}\n{KEY}", "OPENAI_API_KEY"),
        ("OPENAI_API_KEY", f"“{KEY}”", "OPENAI_API_KEY"),
    ],
)
def test_a_bad_variable_is_named_and_never_quoted(variable, value, named):
    with pytest.raises(UsageError, match=named) as raised:
        endpoints({"OPENAI_API_KEY": KEY, variable: value})
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"protocol": None}, "providers.lab.protocol"),
        ({"protocol": "openai"}, "protocol"),
        ({"base_url": None}, "providers.lab.base_url"),
        ({"base_url": "two words"}, "providers.lab.base_url"),
        ({"price_in": 1}, "providers.lab.price_out"),
        ({"price_in": -1, "price_out": 1}, "price_in"),
        ({"concurrency": 0}, "concurrency"),
        ({"dialect": "grok"}, "Did you mean groq"),
        ({"api_key_env": KEY}, "api_key_env"),
        ({"api_key": KEY}, "Did you mean api_key_env"),
    ],
)
def test_a_bad_table_names_its_key(change, named):
    with pytest.raises(UsageError, match=named) as raised:
        endpoints({}, lab={"protocol": "chat", "base_url": "gpu-box"} | change)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("name", ["embedded", "a/b", ""])
def test_a_name_that_no_seat_could_use_is_refused(name):
    with pytest.raises(UsageError, match="name"):
        endpoints({}, **{name: {"protocol": "chat", "base_url": "gpu-box"}})


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("openai", "OPENAI_API_KEY"),
        ("compat", "OPENAI_COMPAT_BASE_URL"),
        ("olama", "mean ollama"),
        ("x", "[providers.x]"),
    ],
)
def test_a_missing_provider_has_a_remedy(name, remedy):
    assert remedy in missing_provider_remedy(name, ["ollama"])


async def test_a_named_key_that_is_not_set_stops_the_call(server):
    provider = build_providers({}, {"lab": ProviderTable("chat", server.url, "LAB_KEY")})["lab"]
    assert "Set LAB_KEY" in str((await call(provider)).error)
    assert not server.requests


async def test_a_password_in_the_url_is_sent_and_never_shown(server, connect):
    provider = connect("ollama", base_url=server.url.replace("//", "//me:p%40ss@"))
    await call(provider)
    assert server.chats[0].headers["authorization"] == "Basic bWU6cEBzcw=="
    assert "p@ss" not in repr(provider.endpoint)


@pytest.fixture
def proxied(monkeypatch):
    for name in ("NO_PROXY", "no_proxy", "ALL_PROXY", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
    return lambda url: [monkeypatch.setenv(name, url) for name in ("HTTP_PROXY", "http_proxy")]


async def test_a_remote_host_is_reached_through_the_proxy(connect, proxied):
    with ScriptedServer() as proxy:
        proxied(proxy.url)
        assert (await call(connect("chat", base_url="http://models.invalid"))).finish
        assert proxy.chats[0].headers["host"] == "models.invalid"


async def test_an_unusable_proxy_fails_remote_seats_alone(connect, proxied):
    proxied("gopher://me:secret@127.0.0.1")
    message = str((await call(connect("chat", base_url="http://models.invalid"))).error)
    assert "HTTP_PROXY" in message
    assert "secret" not in message
    assert (await call(connect("chat"))).finish


def test_a_start_with_ollama_alone_imports_no_other_protocol_and_no_downloader():
    code = (
        "import sys; from council_tui.wiring import Config, providers_for; providers_for(Config());"
        "print([name for name in sys.modules if name.endswith(('.hosted', '.chat', '.download', '.loaded'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_building_providers_imports_nothing_heavy():
    code = (
        "import sys; from council_tui.providers.registry import build_providers;"
        "build_providers({'OPENAI_API_KEY': 'k'}, {});"
        "print({'httpx', 'pydantic', 'genai_prices', 'textual'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
