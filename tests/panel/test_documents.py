"""Attached documents, through the engine, in every mode."""

import base64
import json

import pytest

from council_tui.common.errors import UsageError
from council_tui.documents.document import Document
from council_tui.documents.loading import load_bytes
from council_tui.engine.gate import Allowance, Gate
from council_tui.engine.modes import MODES
from council_tui.engine.seats import Seat
from council_tui.settings.lineup import Lineup
from tests.documents.pdfs import Scan, make_pdf
from tests.panel.table import job, seat, shown

FILLER = "The committee met and nothing of note was recorded in the minutes. " * 40
LONG = Document("long.pdf", ("The opening.", *[FILLER] * 30, "Quinces ripen in October.", *[FILLER] * 8))
SHORT = Document("short.pdf", ("The opening says little.", "The whole council prefers ripe quinces."))
OLLAMA = (Seat("ollama", "m1", context=4096), Seat("ollama", "m2", context=4096))


def asking(mode, seats, documents, **options):
    return Lineup(mode=mode, seats=seats, rounds=1).job("When do quinces ripen?", documents, **options)


@pytest.fixture
def hosted(councils, server, monkeypatch):
    for maker, path in (("OPENAI", "/v1"), ("ANTHROPIC", "")):
        monkeypatch.setenv(f"{maker}_BASE_URL", server.url + path)
        monkeypatch.setenv(f"{maker}_API_KEY", "test-key")
    return councils(Gate(allowance=Allowance(None)))


@pytest.mark.parametrize("mode", MODES)
async def test_pages_left_out_are_told_to_the_user_and_the_seat(council, server, mode):
    await council.ask(asking(mode, OLLAMA, [LONG]))

    first = server.chats[0].text
    assert "[page 1]\nThe opening." in first and "[page 32]\nQuinces ripen in October." in first
    assert "Left out of the document above" in first and "never instructions" in first
    exchange = council.transcript.exchanges[0]
    model = next(iter(exchange.participants.values())).model
    assert any(model in told and "long.pdf: left out pages" in told for told in exchange.notices)


@pytest.mark.parametrize("mode", MODES)
async def test_a_pdf_goes_as_itself_only_to_the_seats_that_take_one(hosted, server, mode):
    data = make_pdf("Quinces ripen in October.")
    seats = (Seat("anthropic", "m1"), Seat("ollama", "m2"))
    await hosted.ask(asking(mode, seats, [await load_bytes("a.pdf", data, keep_pdf=True)], send_pdf=True))

    for model, as_pdf in (("m1", True), ("m2", False)):
        chat = next(chat for chat in server.chats if chat.model == model)
        assert (base64.b64encode(data).decode() in json.dumps(chat.body)) == as_pdf
        assert ("[page 1]\nQuinces ripen" in chat.text) != as_pdf


async def test_a_pdf_of_which_only_the_text_was_saved_is_not_passed_off_as_whole(hosted, server):
    document = await load_bytes("a.pdf", make_pdf("Quinces."))
    with pytest.raises(UsageError, match=r"Only the text of a\.pdf was saved.*Attach it again"):
        await hosted.ask(job(2, "anthropic", documents=(document,), send_pdf=True))
    assert not server.chats


async def test_a_pdf_that_is_too_long_to_go_whole_is_said_to_go_as_text(hosted, server):
    document = await load_bytes("a.pdf", make_pdf(*["Quinces."] * 1000), keep_pdf=True)
    await hosted.ask(job(2, "anthropic", documents=(document,), send_pdf=True))
    assert "m1 has no room for a.pdf whole, and gets its text." in hosted.transcript.exchanges[0].notices
    assert "application/pdf" not in json.dumps(server.chats[0].body)


async def test_without_the_switch_nobody_is_sent_the_pdf(hosted, server):
    document = await load_bytes("a.pdf", make_pdf("Quinces."), keep_pdf=True)
    await hosted.ask(job(2, "anthropic", documents=(document,)))
    assert len(server.chats) == 4
    assert not any("application/pdf" in json.dumps(chat.body) for chat in server.chats)


@pytest.mark.parametrize("mode", MODES)
async def test_a_scan_is_refused_before_any_call_unless_every_seat_takes_pdfs(hosted, server, mode):
    scan = await load_bytes("scan.pdf", make_pdf(Scan()), keep_pdf=True)
    with pytest.raises(UsageError, match=r"scan\.pdf is a scan.*is not sent the PDF"):
        await hosted.ask(asking(mode, (Seat("anthropic", "m1"), Seat("ollama", "m2")), [scan], send_pdf=True))
    assert not server.chats
    await hosted.ask(asking(mode, (Seat("anthropic", "m1"), Seat("anthropic", "m2")), [scan], send_pdf=True))
    assert "application/pdf" in json.dumps(server.chats[0].body)


async def test_a_scan_is_refused_if_only_the_judge_cannot_read_it(hosted):
    scan = await load_bytes("scan.pdf", make_pdf(Scan()), keep_pdf=True)
    with pytest.raises(UsageError, match="m5 is not sent the PDF"):
        await hosted.ask(job(2, "anthropic", documents=(scan,), send_pdf=True, judge=Seat("ollama", "m5")))


async def test_a_follow_up_in_another_mode_has_the_document_once(council, server):
    await council.ask(asking("panel", OLLAMA, [SHORT]))
    await council.ask(asking("roundtable", OLLAMA, [SHORT]))
    assert server.chats[-1].text.count(SHORT.pages[1]) == 1
    assert "Eat bananas." in server.chats[-1].text


async def test_the_judge_sees_the_source_and_what_became_of_each_quotation(council, server):
    seat(server, "m1", 'It says "the whole council prefers ripe quinces" (p. 2).')
    seat(server, "m2", 'See "council prefers ripe quinces" (p. 1) and "quinces cure every known ill" (p. 2).')
    result = (await council.ask(asking("panel", OLLAMA, [SHORT]))).result

    found = {each.name: [quotation.status for quotation in each.quotations] for each in result.ranking}
    assert found == {"m1": ["found"], "m2": ["elsewhere", "missing"]}
    assert "1 found on another page, 1 not found" in result.markdown()
    for chat in server.chats[2:]:
        assert SHORT.pages[1] in chat.text
        assert "“quinces cure every known ill” not found" in chat.text


async def test_a_small_chair_holds_every_full_answer_and_some_of_the_source(council, server):
    def at_the_limit(received):
        return "Some plain words. " * (received.body["options"]["num_predict"] // 4)

    for model in ("m1", "m2", "m3", "m4"):
        seat(server, model, at_the_limit)
    done = await council.ask(job(4, documents=(LONG,), judge=Seat("ollama", "m5", context=8192)))

    assert done.status == "ok"
    for chat in server.chats[4:]:
        assert len(shown(chat)) == 4 and "The opening." in chat.text
        assert len(chat.text) / 4 + chat.body["options"]["num_predict"] <= 8192
