import asyncio
import gzip
from contextlib import suppress
from itertools import repeat
from types import SimpleNamespace

import pytest

from council_tui.common.errors import UsageError
from council_tui.documents import fetching
from council_tui.documents.loading import load
from tests.documents.pdfs import make_pdf

PDF = make_pdf("One.", "Two.")


@pytest.fixture
async def site():
    """A web server on loopback. `site.serve(path, ...)` adds a page and returns its URL."""
    pages, requests, responders = {}, [], []

    def serve(path, body=b"", status=200, pause=0, **headers):
        lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
        chunks = [body] if isinstance(body, bytes) else body
        pages[path] = (f"HTTP/1.1 {status} X\r\n{lines}\r\n".encode(), chunks, pause)
        return url + path

    async def respond(reader, writer):
        responders.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.CancelledError):
            requests.append((await reader.readuntil(b"\r\n\r\n")).decode())
            head, chunks, pause = pages[requests[-1].split()[1]]
            writer.write(head)
            for chunk in chunks:
                writer.write(chunk)
                await writer.drain()
                await asyncio.sleep(pause)
        writer.close()

    async with await asyncio.start_server(respond, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield SimpleNamespace(serve=serve, url=url, requests=requests)
        for responder in responders:  # Closing the server waits for them.
            responder.cancel()


async def test_a_pdf_is_fetched_through_redirects_with_their_cookies(site):
    site.serve("/files/1", gzip.compress(PDF), content_encoding="gzip")
    url = site.serve("/my%20paper.pdf", status=302, location="files/1", set_cookie="seen=1")
    reports = []
    document = await load(f" '{url}' ", progress=reports.append)
    assert (document.name, document.pages, document.source) == ("my paper.pdf", ("One.", "Two."), url)
    assert "seen=1" in site.requests[1]
    assert reports == ["Downloading my paper.pdf", "Reading my paper.pdf: page 2 of 2"]


async def test_a_web_page_is_read_as_its_visible_text(site):
    html = (
        "<title>Café</title><script>let x = '<p>'</script><nav>Menu</nav><![odd]>"
        "<p>Fish <b>&amp;</b>\n chips</p><pre>a\n  b</pre><table><tr><td>1</td><td>2</td></table>R&D"
    )
    url = site.serve("/menu", html.encode("latin-1"), content_type="text/html; charset=iso-8859-1")
    assert (await load(url)).pages == ("Café\nFish & chips\na\n  b\n1\t2\tR&D",)


@pytest.mark.parametrize(
    ("path", "reply", "cause"),
    [
        ("/a.pdf", {"status": 404}, r"not found \(HTTP 404\)"),
        ("/a.pdf", {"status": 403}, "denies access"),
        ("/a.pdf", {"status": 503}, "HTTP 503"),
        ("/a.pdf", {"body": b"<p>Sign in", "content_type": "text/html"}, "HTML page"),
        ("/get", {"body": b"<html>Sign in", "content_type": "application/pdf"}, "HTML page"),
        ("/app", {"body": b"<script>go()</script>", "content_type": "text/html"}, "no text"),
        ("/a.pdf", {"status": 302, "location": "/a.pdf"}, "redirects without end"),
        ("/a.pdf", {"status": 302, "location": "file:///no/such/file"}, "only http and https"),
        ("/a.pdf", {"body": PDF, "content_length": 9999}, "broke off"),
        (
            "/a.pdf",
            {"body": gzip.compress(gzip.compress(PDF)), "content_encoding": "gzip, gzip"},
            "than once",
        ),
        ("/a.pdf", {"content_length": 2**40}, "100 MB"),
        ("/a.pdf", {"body": repeat(b"x" * 2**20)}, "100 MB"),
    ],
)
async def test_a_download_that_cannot_be_used_is_refused_by_cause(site, path, reply, cause):
    with pytest.raises(UsageError, match=cause):
        await load(site.serve(path, **reply))


@pytest.mark.parametrize("pause", [0.01, 60])
async def test_a_download_that_trickles_or_stalls_is_given_up(site, monkeypatch, pause):
    monkeypatch.setattr(fetching, "GRACE_SECONDS", 0.3)
    with pytest.raises(UsageError, match="never ends"):
        await load(site.serve("/a.pdf", repeat(b"x"), pause=pause))


async def test_a_password_in_a_url_is_neither_shown_nor_kept(site):
    found, lost = site.serve("/a.pdf", PDF), site.serve("/b.pdf?token=hunter2", status=404)
    assert (await load(found.replace("//", "//me:hunter2@"))).source == found
    with pytest.raises(UsageError, match="404") as refusal:
        await load(lost.replace("//", "//me:hunter2@"))
    assert "hunter2" not in str(refusal.value)


async def test_the_signature_of_a_link_is_sent_but_not_kept(site):
    url = site.serve("/a.pdf?id=7&X-Amz-Signature=hunter2", PDF)
    assert (await load(url)).source == url.removesuffix("hunter2")


@pytest.mark.parametrize("inside", [None, "http://wiki/private.pdf", "http://nas.lan/private.pdf"])
async def test_an_outside_link_cannot_redirect_into_the_users_network(site, monkeypatch, inside):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", site.url)
    site.serve("http://papers.invalid/a.pdf", status=302, location=inside or site.serve("/private.pdf", PDF))
    with pytest.raises(UsageError, match="your own network"):
        await load("http://papers.invalid/a.pdf")
    assert len(site.requests) == 1


@pytest.mark.parametrize("url", ["http://", "http://[oops/a.pdf", "http://127.0.0.1:99999/a.pdf"])
async def test_a_malformed_url_is_refused(url):
    with pytest.raises(UsageError, match="not a valid URL"):
        await load(url)


@pytest.mark.parametrize(
    ("source", "url"),
    [
        ("https://arxiv.org/abs/1706.03762", "https://arxiv.org/pdf/1706.03762"),
        ("arxiv.org/abs/1706.03762v7?context=cs", "https://arxiv.org/pdf/1706.03762v7"),
        ("http://www.arxiv.org/abs/hep-th/9901001/", "https://arxiv.org/pdf/hep-th/9901001"),
        ("arXiv:1706.03762", "https://arxiv.org/pdf/1706.03762"),
        ("https://example.org/arxiv.org/abs/1706.03762", "https://example.org/arxiv.org/abs/1706.03762"),
        (r"https://example.org/get\?id\=3", "https://example.org/get?id=3"),
        ("papers/arxiv.org.pdf", None),
    ],
)
def test_an_arxiv_link_means_its_pdf_and_other_links_mean_themselves(source, url):
    assert fetching.url_in(source) == url
