import asyncio
import shutil
import ssl
import subprocess

import pytest

from council_tui.common import http_client
from tests.providers.calling import KEY, call
from tests.scripted import Reply, ScriptedServer

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")


@pytest.fixture
def secure(tmp_path):
    """A server with a certificate of its own making, kept in `cert.pem`."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=scripted"
    address = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *address], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    http_client._authorities.cache_clear()
    with ScriptedServer(tls=context) as server:
        yield server
    http_client._authorities.cache_clear()


async def test_a_host_that_is_not_trusted_gets_no_key(secure, connect):
    made = await call(connect("chat", base_url=secure.url, key=KEY))
    assert "SSL_CERT_FILE" in str(made.error)
    assert not secure.requests


async def test_one_pause_gathers_many_encrypted_tokens(secure, connect, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    monkeypatch.setattr("council_tui.providers.inflow.PAUSE_SECONDS", 0.3)
    secure.script("m1", Reply(pieces=["x"] * 200, delay=0.002))
    async with asyncio.timeout(20):
        made = await call(connect("chat", base_url=secure.url))
    assert made.text == "x" * 200
    assert len(made.chunks) < 50
