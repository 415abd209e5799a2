"""What the commands that list and export have in common."""

import shutil
import sys
from pathlib import Path

from rich.cells import cell_len, set_cell_size

from council_tui.common.errors import UsageError
from council_tui.common.files import cannot_save
from council_tui.common.paths import expanded


def print_row(row: str) -> None:
    """On a terminal it keeps to one line. A pipe gets all of it."""
    width = shutil.get_terminal_size().columns - 1
    is_too_long = sys.stdout.isatty() and cell_len(row) > width
    print(f"{set_cell_size(row, width - 1)}…" if is_too_long else row)


def output_path(given: str | None) -> Path | None:
    """The file that `--output` names, or None for standard output."""
    return None if given is None or given == "-" else expanded(given)


def write_out(text: str, path: Path | None) -> None:
    """To a new file, or else to standard output."""
    if path is None:
        sys.stdout.write(text)
        return
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise UsageError(f"{path} already exists. Choose another name, or remove it first.") from None
    except OSError as error:
        raise cannot_save(path, error) from None
    print(f"Saved to {path}.", file=sys.stderr)
