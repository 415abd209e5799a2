"""`council sessions`, and what an export says."""

import asyncio
import json

import pytest
from markdown_it import MarkdownIt

from council_tui.cli.main import main
from council_tui.sessions.export import as_markdown
from council_tui.sessions.folder import path_of, sessions_dir
from council_tui.sessions.index import Index
from council_tui.sessions.loading import open_session
from tests.decision.scripts import CONSENSUS
from tests.scripted import Reply
from tests.sessions.saving import job, saved, script_for


def exported(*jobs):
    return as_markdown(open_session(asyncio.run(saved(*jobs))).transcript)


def test_the_outcome_comes_first_then_who_said_what_then_the_cost(server, metered):
    server.script("m1", Reply("A draft.", usage=(10, 5)), Reply("The final word.", usage=(20, 5)))
    server.script("m2", "A refinement.")
    text = exported(job("Which fruit?", "compat/m1", "m2", mode="conductor"))
    parts = ["# Which fruit?", "The final word.", "m1 · lead", "A draft.", "A refinement.", "Total: $0.05"]
    assert sorted(parts, key=text.index) == parts
    assert text.count("The final word.") == 1


@pytest.mark.parametrize(("mode", "score"), [("panel", "36 of 40"), ("decision", "80 for")])
def test_scores_are_in_words_and_never_raw_json(server, mode, score):
    script_for(server, mode)
    text = exported(job(mode=mode))
    assert score in text and '{"' not in text
    assert text.count(CONSENSUS) == (mode == "decision")


def test_what_was_said_cannot_become_html_or_swallow_the_rest(server):
    server.script("m1", "Use `a<b>` or <script>x</script>\n<!-- \n\n```c\n#include <stdio.h>")
    html = MarkdownIt().render(exported(job("What of <img src=x>?\n\nAnd <i>this</i>?", "m1")))
    assert not any(tag in html for tag in ("<script", "<img", "<!--", "<i>"))
    assert "<code>a&lt;b&gt;</code>" in html and "#include &lt;stdio.h&gt;" in html
    assert "<h2>Cost</h2>" in html


def test_a_failed_seat_is_named_with_its_cause(server):
    server.script("m2", Reply(""))
    text = exported(job())
    assert "1 of 2 answered" in text and "*Failed. The model sent an empty answer." in text


def test_the_list_has_the_latest_first_with_mode_seats_and_cost(server, metered, capsys):
    server.script("m1", Reply("Yes.", usage=(100, 50)))
    older = asyncio.run(saved(job("Older?", "compat/m1", "m2")))
    newer = asyncio.run(saved(job("Newer?", "m2", mode="conductor")))
    assert main(["sessions", "list"]) == 0
    first, second = (line.split() for line in capsys.readouterr().out.splitlines()[1:])
    assert [first[0], *first[3:]] == [newer, "Conductor", "1", "$0.00", "Newer?"]
    assert [second[0], *second[3:]] == [older, "Roundtable", "2", "$0.20", "Older?"]
    main(["sessions", "list", "--json"])
    listed = json.loads(capsys.readouterr().out)[1]
    assert (listed["id"], listed["seats"], listed["cost_usd"]) == (older, ["m1", "m2"], 0.2)


def test_an_empty_list_makes_no_folder(capsys):
    assert main(["sessions", "list", "--json"]) == 0
    assert capsys.readouterr().out == "[]\n" and not sessions_dir().exists()


def test_the_list_follows_the_logs_whatever_became_of_its_index(server):
    kept, lost = (asyncio.run(saved(job(question))) for question in ("Kept?", "Lost?"))
    assert len(Index().listing().summaries) == 2
    path_of(lost).unlink()
    path_of("junk").write_text("not a log")
    assert [each.title for each in Index().listing().summaries] == ["This log cannot be read", "Kept?"]
    [cache] = sessions_dir().glob("*.sqlite")
    assert b"lost?" not in cache.read_bytes().lower() and cache.stat().st_mode & 0o077 == 0
    cache.write_bytes(b"rubbish" * 1000)
    assert Index().search("KEPT") == {kept}
    assert open_session().id == kept


def test_the_command_writes_a_new_file_and_never_an_old_one(server, tmp_path, capsys):
    session_id, path = asyncio.run(saved(job())), tmp_path / "out.json"
    assert main(["sessions", "export", session_id[:6], "-o", str(path)]) == 0
    [exchange] = json.loads(before := path.read_text())["exchanges"]
    assert exchange["status"] == "ok" and [turn["name"] for turn in exchange["turns"]] == ["m1", "m2"]
    assert main(["sessions", "export", session_id, "-o", str(path)]) == 2
    assert "already exists" in capsys.readouterr().err and path.read_text() == before
    assert main(["sessions", "export", session_id]) == 0
    assert capsys.readouterr().out.startswith("# Which fruit?\n")
