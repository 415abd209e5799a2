import dataclasses
import re
from pathlib import Path

import pytest

from council_tui.engine.events import EVENTS

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", EVENTS)
def test_the_specification_lists_each_event_with_its_fields(name):
    row = re.search(rf"^\| `{name}` \| (.*?) \|", text_of("SPEC.md"), re.MULTILINE)
    fields = {field.name for field in dataclasses.fields(EVENTS[name]) if field.repr}
    assert set(re.findall(r"`(\w+)`", row[1])) == fields


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in text_of("README.md")
    ] == []
