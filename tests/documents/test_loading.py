import asyncio
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from council_tui.api.attaching import load_all
from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.documents.loading import load, load_bytes
from council_tui.documents.paths import complete_path
from council_tui.documents.quotations import check_quotations
from tests.documents.pdfs import Scan, make_pdf


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my papers").mkdir()
    (tmp_path / "my papers" / "it's (new).pdf").write_bytes(make_pdf("One.", "Two."))
    return tmp_path


@pytest.mark.parametrize(
    "source",
    [
        "my papers/it's (new).pdf",
        "~/my papers/it's (new).pdf\n",
        '"~/my papers/it\'s (new).pdf"',
        "'{home}/my papers/it'\\''s (new).pdf' ",
        r"{home}/my\ papers/it\'s\ \(new\).pdf ",
        "file://{home}/my%20papers/it's%20(new).pdf",
        "file://localhost{home}/my%20papers/it's%20(new).pdf",
    ],
)
async def test_paths_work_as_terminals_paste_them(home, source):
    document = await load(source.format(home=home))
    assert (document.name, document.pages, document.pdf) == ("it's (new).pdf", ("One.", "Two."), None)
    assert document.source == str(home / "my papers" / "it's (new).pdf")


@pytest.mark.parametrize("name", ["'quoted'.txt", "back\\slash.txt", "~draft.md", "50%20.txt"])
async def test_an_odd_name_that_exists_is_taken_literally(home, name):
    (home / name).write_text("Words.")
    assert (await load(name)).name == name


@pytest.mark.parametrize(
    ("prefix", "completions"),
    [
        ("", ["my papers/"]),
        ("~", ["~/"]),
        ("~/my", ["~/my papers/"]),
        (".h", [".hidden"]),
        ("my\\ papers/", ["my\\ papers/it's\\ (new).pdf"]),
        ('"my papers/i', ['"my papers/it\'s (new).pdf"']),
        ("nowhere/", []),
        ("\0/", []),
    ],
)
def test_completion_goes_on_in_the_style_that_was_typed(home, prefix, completions):
    (home / ".hidden").touch()
    (home / "escape\x1b[2J").touch()
    assert complete_path(prefix) == completions


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.pdf", make_pdf("Secret.", password="open sesame"), "locked with a password"),
        ("a.pdf", make_pdf(Scan()), "is a scan"),
        ("a.pdf", make_pdf(Scan("Archive copy, page 1"), Scan("Archive copy, page 2")), "is a scan"),
        ("a.pdf", make_pdf(Scan("Page 1 of 1")), "is a scan"),
        ("a.pdf", make_pdf(Scan("CamScanner")), "is a scan"),
        ("a.pdf", make_pdf(Scan("1", margin=72)), "is a scan"),
        ("a.pdf", make_pdf(Scan("1", in_form=True)), "is a scan"),
        ("a.pdf", make_pdf(""), "every page is blank"),
        ("a.pdf", make_pdf("Cut short.")[:200], "damaged"),
        ("a.pdf", b"\n<!DOCTYPE html><title>Sign in</title>", "HTML page"),
        ("a.pdf", b"Plain words.", "not a PDF"),
        ("a.pdf", make_pdf(*["x"] * (limits.ATTACHMENT_PAGES + 1)), "2,000 pages"),
        ("a.txt", b"word " * 1_300_000, "2,000 pages"),
        ("a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.txt", "café".encode("cp1252"), "Save it again as UTF-8"),
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf \n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_file_that_cannot_be_read_is_refused_by_cause(home, name, data, cause):
    (home / name).write_bytes(data)
    with pytest.raises(UsageError, match=f"{name}.*{cause}"):
        await load(name)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("my papers", "is a folder"),
        ("pipe", "device or a pipe"),
        ("huge.pdf", "100 MB"),
        ("hage.pdf", "not found.*Did you mean huge.pdf"),
        ("a\0b", "not found"),
        ("x" * 5000, "too long"),
        (" ", "nothing to attach"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
async def test_a_path_that_is_no_usable_file_is_refused_by_cause(home, source, cause):
    os.mkfifo("pipe")
    with (home / "huge.pdf").open("wb") as file:
        file.truncate(limits.ATTACHMENT_BYTES + 1)
    with pytest.raises(UsageError, match=cause):
        await load(source)


async def test_a_scanned_page_is_named_and_a_blank_page_or_a_slide_is_not():
    document = await load_bytes("a.pdf", make_pdf("Text.", Scan(), "", Scan("4"), Scan("Our results")))
    assert document.unread_pages == (2, 4)
    assert document.summary.endswith("pages 2, 4 scanned, with no text")
    assert document.pages[4] == "Our results"


async def test_a_scan_is_accepted_when_the_pdf_itself_is_kept():
    data = make_pdf(Scan())
    document = await load_bytes("a.pdf", data, keep_pdf=True)
    assert (document.is_scan, document.pdf) == (True, data)
    assert (await load_bytes("a.txt", b"Words.", keep_pdf=True)).pdf is None


async def test_an_encrypted_pdf_that_anyone_may_open_is_read():
    assert (await load_bytes("no extension", make_pdf("Open.", password=""))).pages == ("Open.",)


async def test_a_word_broken_at_a_line_end_is_rejoined_and_a_compound_keeps_its_hyphen():
    document = await load_bytes("a.pdf", make_pdf("The coun-\ncil is well-\nknown, very well-known."))
    assert document.pages == ("The council is well-known, very well-known.",)
    assert check_quotations('"The council is" (p. 1)', [document])[0].status == "found"


async def test_a_word_broken_across_a_page_number_can_be_quoted():
    document = await load_bytes("a.pdf", make_pdf("It was then that the coun-\n1", "cil met again."))
    assert check_quotations('"the council met" (p. 1)', [document])[0].status == "found"


async def test_text_loses_its_byte_order_mark_carriage_returns_colours_and_control_characters():
    document = await load_bytes("a\x1b.py", b"\xef\xbb\xbf  if x:\r\n\tgo(\x1b[1;32m\x07'%PDF-')\r\fNext\r\n")
    assert (document.name, document.pages) == ("a.py", ("  if x:\n\tgo('%PDF-')", "Next"))


@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "字", "line\n", "\n", "x"]), st.integers(1, 2000)), max_size=6
    )
)
def test_cutting_text_into_pages_loses_nothing(runs):
    text = "Start" + "".join(piece * times for piece, times in runs)
    document = asyncio.run(load_bytes("a.txt", text.encode()))
    assert "".join("".join(document.pages).split()) == "".join(text.split())
    assert max(map(len, document.pages)) <= 3000
    assert document.unread_pages == ()


@given(st.integers(0, 900), st.integers(0, 60), st.binary(max_size=8))
def test_a_corrupted_pdf_is_read_or_refused_and_nothing_worse(at, length, junk):
    data = make_pdf("One.", Scan())
    try:
        document = asyncio.run(load_bytes("a.pdf", data[:at] + junk + data[at + length :]))
    except UsageError as error:
        assert "a.pdf" in str(error)
    else:
        assert not document.is_scan


async def test_many_pdfs_load_at_once():
    documents = await asyncio.gather(*(load_bytes("a.pdf", make_pdf(*[f"Paper {n}"] * 30)) for n in range(8)))
    assert [set(document.pages) for document in documents] == [{f"Paper {n}"} for n in range(8)]


async def test_progress_is_reported_and_a_load_can_be_cancelled(home):
    (home / "long.pdf").write_bytes(make_pdf(*["a line of words, and more words\n" * 60] * 2000))
    reports = asyncio.Queue()
    loading = asyncio.create_task(load("long.pdf", progress=reports.put_nowait))
    first = await reports.get()
    assert first.startswith("Reading long.pdf: page ") and first.endswith(" of 2,000")
    loading.cancel()
    assert (await load("my papers/it's (new).pdf")).pages == ("One.", "Two.")
    assert loading.cancelled() and reports.empty()


async def test_two_scans_of_one_name_and_length_are_two_documents():
    files = [("scan.pdf", make_pdf(Scan(margin=margin))) for margin in (0, 5)]
    documents = await load_all([*files, files[0]], keep_pdf=True)
    assert [each.pdf for each in documents] == [data for _, data in files]
