import socket

import pytest

from council_tui.common import limits
from council_tui.ui.attachments import complete
from tests.documents.pdfs import Scan, make_pdf
from tests.driving import SMALL, using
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


def names(user):
    return [each.name for each in user.app.controller.documents]


async def attach(user, argument, expected):
    await user.send(f"/attach {argument}")
    await user.until(lambda: names(user) == expected and not user.app.controller.activity)


async def test_a_completed_path_shows_its_size_and_stays_for_follow_ups(server):
    async with using("m1", "m2", mode="panel", size=SMALL) as user:
        await user.press(*"/attach my", "tab", "enter")
        await user.sees("my paper.pdf · 2 pages · 11 tokens")
        assert not server.chats
        for count in (4, 8):
            await user.send("When?")
            await user.until(lambda n=count: len(server.chats) == n and not user.app.controller.council.busy)
    assert all("Quinces ripen in October." in chat.text for chat in server.chats)


async def test_paths_are_read_as_terminals_paste_them():
    pasted = ["'my paper.pdf'", '"my paper.pdf"', r"my\ paper.pdf", "~/my paper.pdf", "my paper.pdf"]
    async with using("m1", mode="panel", size=SMALL) as user:
        for path in pasted:
            user.app.controller.documents = ()
            await attach(
                user, f"src/*.py {path}\nnotes [b].md", ["a.py", "b.py", "my paper.pdf", "notes [b].md"]
            )
        await user.sees("Attached: a.py")
        assert not user.told


def test_the_last_of_several_paths_is_completed():
    assert complete("scan.pdf src/") == ["scan.pdf src/a.py", "scan.pdf src/b.py"]
    assert complete("scan.pdf my p") == ["scan.pdf my paper.pdf"]
    assert complete("'my paper.pdf' 'no") == ["'my paper.pdf' 'notes [b].md'"]
    assert "scan.pdf src/" in complete("scan.pdf ")
    assert complete("nothing") == []


async def test_what_cannot_be_read_says_why_and_returns_to_the_prompt(server):
    async with using("m1", mode="panel", size=SMALL) as user:
        await attach(user, f"scan.pdf gone.txt src/a.py {server.url}/gone.pdf", ["a.py"])
        assert all(cause in user.told for cause in ("is a scan", "no such file", "404"))
        assert user.prompt == f"/attach scan.pdf gone.txt {server.url}/gone.pdf"


async def test_a_scan_is_taken_when_pdfs_are_sent_whole():
    async with using("m1", mode="panel", send_pdf=True, size=SMALL) as user:
        await attach(user, "scan.pdf", ["scan.pdf"])
        assert user.app.controller.job("What?").documents[0].pdf.startswith(b"%PDF")


async def test_a_file_attached_again_replaces_itself_even_at_the_limit(files, monkeypatch):
    monkeypatch.setattr(limits, "ATTACHMENTS", 2)
    async with using("m1", mode="panel", size=SMALL) as user:
        await attach(user, "src/*", ["a.py", "b.py"])
        (files / "src" / "a.py").write_text("# changed")
        await attach(user, "src/a.py", ["b.py", "a.py"])
        assert user.app.controller.documents[1].pages == ("# changed",)
        await user.send("/attach my paper.pdf")
        await user.until(lambda: "/detach one first" in user.told)


async def test_a_stalled_download_shows_progress_and_the_stop_key_ends_it():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        async with using("m1", mode="panel", size=SMALL) as user:
            await user.send(f"/attach src/a.py http://127.0.0.1:{silent.getsockname()[1]}/slow.pdf")
            await user.sees("2 of 2 · ")
            await user.press("ctrl+g")
            await user.until(lambda: "stops it" not in user.screen)
            assert (names(user), user.told) == (["a.py"], "")


async def test_attachments_are_removed_by_name_from_a_list_or_at_once():
    async with using("m1", mode="panel", size=SMALL) as user:
        await attach(user, "src/* my paper.pdf", ["a.py", "b.py", "my paper.pdf"])
        await user.send("/detach b.py")
        await user.until(lambda: names(user) == ["a.py", "my paper.pdf"])
        await user.send("/detach")
        await user.sees("Remove which attachment?")
        await user.press("down", "enter")
        await user.until(lambda: names(user) == ["a.py"])
        await user.send("/detach")
        await user.until(lambda: "Attached:" not in user.screen)
