"""What the app remembers from one start to the next."""

from dataclasses import dataclass, field
from pathlib import Path

from council_tui.common.errors import UsageError
from council_tui.common.paths import data_dir
from council_tui.common.toml_files import read_table, write_toml
from council_tui.engine.seats import Seat
from council_tui.settings.lineup import Lineup


@dataclass(frozen=True)
class Memory:
    theme: str | None = None
    lineup: Lineup = field(default_factory=Lineup)


def memory_path() -> Path:
    return data_dir() / "state.toml"


def recall() -> Memory:
    """The app wrote this file, so it is read without pydantic, which would slow every start."""
    if not memory_path().exists():
        return Memory()
    try:
        table = read_table(memory_path())
        lineup = table.get("lineup", {})
        seats = tuple(Seat(**seat) for seat in lineup.get("seats", ()))
        return Memory(table.get("theme") and str(table["theme"]), Lineup(**lineup | {"seats": seats}))
    except (TypeError, AttributeError, UsageError):
        raise UsageError(f"{memory_path()} is damaged. Delete it: it holds only the last roster.") from None


def remember(memory: Memory) -> None:
    write_toml(memory_path(), memory)
