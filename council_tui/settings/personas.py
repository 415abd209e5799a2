"""The ready personas, with any of the user's own from `personas.toml` in the settings folder."""

from council_tui.common.paths import config_dir
from council_tui.common.toml_files import read_toml
from council_tui.settings.catalogue import SHIPPED


def personas() -> dict[str, str]:
    """Each persona's brief, by its title."""
    paths = (folder / "personas.toml" for folder in (SHIPPED, config_dir()))
    tables = (read_toml(path, dict[str, str]) for path in paths if path.exists())
    return {title: brief for table in tables for title, brief in table.items()}
