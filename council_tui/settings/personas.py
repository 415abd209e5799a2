"""The ready personas, with any of the user's own from `personas.toml` in the settings folder."""

from council_tui.common.errors import UsageError
from council_tui.common.paths import config_dir
from council_tui.common.text import clean_block, one_line
from council_tui.common.toml_files import read_toml
from council_tui.settings.catalogue import SHIPPED


def personas() -> dict[str, str]:
    """Each persona's brief, by its title."""
    briefs = {}
    for path in (folder / "personas.toml" for folder in (SHIPPED, config_dir())):
        for key, text in (read_toml(path, dict[str, str]) if path.exists() else {}).items():
            title, brief = one_line(key), clean_block(text)
            if not (title and brief):
                raise UsageError(f'{path}: {title or "a title"} is empty. Write it as Title = "A role."')
            briefs[title] = brief
    return briefs
