"""The manual's examples load, and it lists every key."""

import re
import textwrap
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest

from council_tui.engine.seats import Seat
from council_tui.settings.config import Config, load_config
from council_tui.settings.lineup import COUNCILS, Lineup
from council_tui.settings.personas import personas
from council_tui.ui.keymap import Keymap
from council_tui.wiring import providers_for
from tests.setting_up import write_setting

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    (page.name, textwrap.dedent(text))
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
    for text in re.findall(r"```toml\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
]


def examples_with(*keys):
    found = [pytest.param(text, id=page) for page, text in EXAMPLES if {*keys} & {*tomllib.loads(text)}]
    assert found
    return found


@pytest.mark.parametrize("text", examples_with("providers", "keys", "preload", "theme", "bell", "save"))
def test_a_documented_config_loads(text):
    write_setting("config.toml", text)
    config = load_config()
    assert set(config.providers) <= {*providers_for(config), "openai", "anthropic", "openrouter"}
    assert set(Keymap(config.keys).chosen) == set(config.keys)


@pytest.mark.parametrize("text", [each for each in examples_with("mode", "seats") if "/" in each.values[0]])
def test_a_documented_council_makes_a_job(text):
    write_setting("councils/example.toml", text)
    assert COUNCILS.load("example").job("Why?").seats


def test_the_documented_personas_load():
    write_setting("personas.toml", next(text for _, text in EXAMPLES if text.startswith("# personas.toml")))
    assert "Night shift" in personas()


@pytest.mark.parametrize("shape", [Config, Lineup, Seat])
def test_every_key_is_documented(shape):
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert [each.name for each in fields(shape) if not re.search(rf"`\[*{each.name}\b", page)] == []
