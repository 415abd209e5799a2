"""Rewrite the key list in docs/keys.md from the action table: python -m scripts.key_list"""

from pathlib import Path

from council_tui.ui.help_text import key_list
from council_tui.ui.keymap import Keymap

page = Path(__file__).parents[1] / "docs" / "keys.md"
text = page.read_text(encoding="utf-8")
page.write_text(
    f"# Keys and commands\n\n{key_list(Keymap({}))}\n\n{text[text.index('## Your own keys') :]}", "utf-8"
)
