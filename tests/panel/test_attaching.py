import socket

import pytest

from council_tui.common import limits
from council_tui.ui.attachments import complete
from tests.documents.pdfs import Scan, make_pdf
from tests.panel.driving import enter, on_screen, panel_app, see, told, until
from tests.panel.table import seat_all


@pytest.fixture(autouse=True)
def files(server, tmp_path, monkeypatch):
    seat_all(server)
    (folder := tmp_path / "home").mkdir()
    (folder / "my paper.pdf").write_bytes(make_pdf("The opening.", "Quinces ripen in October."))
    (folder / "scan.pdf").write_bytes(make_pdf(Scan()))
    (folder / "notes [b].md").write_text("Pears keep.")
    (folder / "src").mkdir()
    for name in ("a.py", "b.py"):
        (folder / "src" / name).write_text(f"# {name}")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("HOME", str(folder))
    return folder


def names(app):
    return [each.name for each in app.controller.documents]


async def attach(pilot, argument, expected):
    await enter(pilot, f"/attach {argument}")
    await until(lambda: names(pilot.app) == expected and not pilot.app.controller.activity)


async def test_a_completed_path_shows_its_size_and_stays_for_follow_ups(server):
    async with (app := panel_app(2)).run_test(size=(80, 24)) as pilot:
        await pilot.press(*"/attach my", "tab", "enter")
        await see(app, "my paper.pdf · 2 pages · 11 tokens")
        assert not server.chats
        for count in (4, 8):
            await enter(pilot, "When?")
            await until(lambda n=count: len(server.chats) == n and not app.controller.council.busy)
    assert all("Quinces ripen in October." in chat.text for chat in server.chats)


async def test_paths_are_read_as_terminals_paste_them():
    pasted = ["'my paper.pdf'", '"my paper.pdf"', r"my\ paper.pdf", "~/my paper.pdf", "my paper.pdf"]
    async with (app := panel_app()).run_test() as pilot:
        for path in pasted:
            app.controller.documents = ()
            await attach(
                pilot, f"src/*.py {path}\nnotes [b].md", ["a.py", "b.py", "my paper.pdf", "notes [b].md"]
            )
        await see(app, "Attached: a.py")
        assert not told(app)


def test_the_last_of_several_paths_is_completed():
    assert complete("scan.pdf src/") == ["scan.pdf src/a.py", "scan.pdf src/b.py"]
    assert complete("scan.pdf my p") == ["scan.pdf my paper.pdf"]
    assert complete("'my paper.pdf' 'no") == ["'my paper.pdf' 'notes [b].md'"]
    assert "scan.pdf src/" in complete("scan.pdf ")
    assert complete("nothing") == []


async def test_what_cannot_be_read_says_why_and_returns_to_the_prompt(server):
    async with (app := panel_app()).run_test() as pilot:
        await attach(pilot, f"scan.pdf gone.txt src/a.py {server.url}/gone.pdf", ["a.py"])
        assert all(cause in told(app) for cause in ("is a scan", "no such file", "404"))
        assert app.main.prompt.text == f"/attach scan.pdf gone.txt {server.url}/gone.pdf"


async def test_a_scan_is_taken_when_pdfs_are_sent_whole():
    async with (app := panel_app(send_pdf=True)).run_test() as pilot:
        await attach(pilot, "scan.pdf", ["scan.pdf"])
        assert app.controller.job("What?").documents[0].pdf.startswith(b"%PDF")


async def test_a_file_attached_again_replaces_itself_even_at_the_limit(files, monkeypatch):
    monkeypatch.setattr(limits, "ATTACHMENTS", 2)
    async with (app := panel_app()).run_test() as pilot:
        await attach(pilot, "src/*", ["a.py", "b.py"])
        (files / "src" / "a.py").write_text("# changed")
        await attach(pilot, "src/a.py", ["b.py", "a.py"])
        assert app.controller.documents[1].pages == ("# changed",)
        await enter(pilot, "/attach my paper.pdf")
        await until(lambda: "/detach one first" in told(app))


async def test_a_stalled_download_shows_progress_and_the_stop_key_ends_it():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        async with (app := panel_app()).run_test(size=(80, 24)) as pilot:
            await enter(pilot, f"/attach src/a.py http://127.0.0.1:{silent.getsockname()[1]}/slow.pdf")
            await see(app, "2 of 2 · ")
            await pilot.press("ctrl+g")
            await until(lambda: "stops it" not in on_screen(app))
            assert (names(app), told(app)) == (["a.py"], "")


async def test_attachments_are_removed_by_name_from_a_list_or_at_once():
    async with (app := panel_app()).run_test(size=(80, 24)) as pilot:
        await attach(pilot, "src/* my paper.pdf", ["a.py", "b.py", "my paper.pdf"])
        await enter(pilot, "/detach b.py")
        await until(lambda: names(app) == ["a.py", "my paper.pdf"])
        await enter(pilot, "/detach")
        await see(app, "Remove which attachment?")
        await pilot.press("down", "enter")
        await until(lambda: names(app) == ["a.py"])
        await enter(pilot, "/detach")
        await until(lambda: "Attached:" not in on_screen(app))
