from pathlib import Path

import pytest

from council_tui.common.errors import UsageError
from council_tui.settings.config import config_path
from council_tui.ui.actions import ACTIONS
from council_tui.ui.help_text import key_list
from council_tui.ui.keymap import Keymap
from tests.driving import SMALL, make_app, using


def configure(text):
    config_path().parent.mkdir(parents=True)
    config_path().write_text(text)


def test_the_docs_list_the_keys_that_the_app_has():
    assert key_list(Keymap({})) in (Path(__file__).parents[2] / "docs/keys.md").read_text(encoding="utf-8")


def test_no_two_actions_share_a_default_key():
    keymap = Keymap({name: action.keys for name, action in ACTIONS.items()})
    assert keymap.keys("zoom") == ["ctrl+f"]


async def test_the_palette_offers_only_what_can_be_done_and_does_it(server):
    async with using("m1") as user:
        await user.press("ctrl+p")
        await user.sees("Switch the mode")
        assert "Stop the run" not in user.screen
        await user.send("safe")
        await user.sees("Safe mode is on", "· safe")


async def test_help_lists_keys_and_commands(server):
    async with using("m1", size=SMALL) as user:
        await user.press("f1")
        await user.sees("Start a new line", "ctrl+j", "/newline")


async def test_tab_completes_a_command_and_its_argument(server):
    async with using("m1") as user:
        await user.press(*"/mod")
        await user.sees("/mode Switch the mode", "/models")
        await user.press("e", "space", "p", "tab", "enter")
        await user.sees("[Panel]")


async def test_the_arrows_recall_what_was_sent_and_keep_the_draft(server):
    async with using("m1") as user:
        await user.ask("one")
        await user.ask("two")
        await user.press(*"dra", "up", "up")
        assert user.prompt == "one"
        await user.press("down", "down")
        assert user.prompt == "dra"


async def test_a_theme_is_previewed_and_escape_restores_the_old_one(server):
    async with using("m1") as user:
        await user.send("/theme")
        await user.sees("high-contrast")
        await user.press("down")
        await user.until(lambda: user.app.theme != "dark")
        await user.press("escape")
        await user.until(lambda: user.app.theme == "dark")


async def test_keys_can_be_rebound(server):
    configure('[keys]\nmode = "F9"\nsafe = "f8"\nsend = "ctrl+s"\n')
    async with using("m1") as user:
        await user.press("ctrl+t", "f9", "f8", "a", "enter", "b")
        await user.sees("[Conductor]", "f9 Mode", "· safe")
        await user.runs(user.press("ctrl+s"))
    assert "a\nb" in server.chats[0].text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('zom = "f9"', "keys.zom is not an action. Did you mean zoom?"),
        ('zoom = "control-z"', "keys.zoom names no key"),
        ('zoom = "ctrl+t"', "takes ctrl\\+t from mode"),
        ('send = "s"', "types in the prompt"),
    ],
)
def test_a_bad_binding_names_the_file_and_the_key(line, message):
    configure(f"[keys]\n{line}")
    with pytest.raises(UsageError, match=f"config.toml: .*{message}"):
        make_app("m1")
