"""`config.toml`, which belongs to the user: the app never writes it."""

from dataclasses import dataclass, field
from os.path import lexists
from pathlib import Path

from council_tui.common.paths import config_dir
from council_tui.common.toml_files import read_toml
from council_tui.common.validation import NO_UNKNOWN_KEYS
from council_tui.providers.endpoints import ProviderTable


@dataclass(frozen=True)
class Config:
    __pydantic_config__ = NO_UNKNOWN_KEYS

    safe: bool = False
    save: bool = True
    """Whether conversations are saved, and verdicts logged as predictions."""
    bell: bool = True
    preload: bool = True
    """Whether the first seat's model is loaded while the user types, on local hosts."""
    theme: str | None = None
    keys: dict[str, str] = field(default_factory=dict)
    """Action ids, each with its keys."""
    providers: dict[str, ProviderTable] = field(default_factory=dict)


def config_path() -> Path:
    return config_dir() / "config.toml"


def load_config() -> Config:
    # A broken link is a fault, not the absence of a file: it may have led to `safe = true`.
    return read_toml(config_path(), Config) if lexists(config_path()) else Config()
