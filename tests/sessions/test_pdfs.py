"""A conversation whose PDFs were sent whole goes on as it began."""

import json
from base64 import b64encode
from dataclasses import replace

import pytest

from council_tui.documents.loading import load_bytes
from council_tui.engine.events import TurnKey
from council_tui.sessions.folder import path_of
from council_tui.sessions.loading import open_session
from tests.documents.pdfs import Scan, make_pdf
from tests.sessions.saving import job, records, saved, saving

PAPER = make_pdf("Quinces ripen in October.")


@pytest.fixture(autouse=True)
def anthropic(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "sk-ant-for-the-test")
    server.script("m1", "October.")
    server.script("m2", "October.")


async def asking_about(data, send_pdf=True):
    documents = [await load_bytes("a.pdf", data, keep_pdf=True)]
    return job("When?", "anthropic/m1", "anthropic/m2", documents=documents, send_pdf=send_pdf)


def pdfs_in(session_id):
    return [each["base64"] for each in records(session_id) if each["event"] == "pdf"]


@pytest.mark.parametrize("data", [PAPER, make_pdf(Scan())], ids=["paper", "scan"])
async def test_a_retry_and_a_follow_up_send_the_same_file_which_is_saved_once(server, data):
    session = open_session(await saved(await asking_about(data)))
    server.chats.clear()
    async with saving(session) as (council, _):
        await council.ask(session.last_run.job, [TurnKey("p2", "answer", 1)])
        await council.ask(replace(session.last_run.job, question="And pears?", id="later"))

    assert [chat.model for chat in server.chats] == ["m2", "m1", "m2"]
    assert all(b64encode(data).decode() in json.dumps(chat.body) for chat in server.chats)
    assert pdfs_in(session.id) == [b64encode(data).decode()]


async def test_a_pdf_is_saved_only_once_it_is_sent_whole():
    as_text = await asking_about(PAPER, send_pdf=False)
    assert pdfs_in(await saved(as_text)) == []
    session = open_session(await saved(as_text, replace(as_text, send_pdf=True, id="later")))
    assert [each.job.documents[0].pdf for each in session.transcript.exchanges] == [None, PAPER]


async def test_a_damaged_pdf_is_reported_and_never_sent():
    path = path_of(await saved(await asking_about(PAPER)))
    path.write_text(path.read_text().replace('"base64": "JVBE', '"base64": "AAAA'))
    session = open_session(path.stem)
    [document] = session.last_run.job.documents
    assert "the PDF is not the one that was attached" in session.warning
    assert document.pdf is None and document.pages == ("Quinces ripen in October.",)
