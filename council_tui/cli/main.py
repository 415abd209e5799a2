"""The `council` command. Each command is the module of its name here, whose `run` gives the exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from council_tui.cli.console import cannot_write, discard
from council_tui.cli.parser import build_parser
from council_tui.common.errors import CouncilError, UsageError
from council_tui.common.files import DISK_FULL


def main(arguments: Sequence[str] | None = None) -> int:
    # Imports make many objects and no garbage, and collecting among them took a fifth of the start-up.
    gc.set_threshold(50_000)
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # Closed, as by 2>&-.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8", errors="replace"))  # noqa: PTH123, SIM115
        elif isinstance(stream, TextIOWrapper):
            # A file or a pipe gets every character, whatever the locale. A terminal gets what it can show.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    args = build_parser().parse_args(arguments)
    try:
        status: int = import_module(f"council_tui.cli.{args.command or 'screen'}").run(args)
        sys.stdout.flush()
    except CouncilError as error:
        print(f"council: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        discard(sys.stdout)  # The reader has gone, as `head` does.
        return 1
    except OSError as error:
        # Every file that the app opens itself has its faults reported where they arise.
        if error.errno not in DISK_FULL:
            raise
        discard(sys.stdout)
        print(f"council: {cannot_write(error)}", file=sys.stderr)
        return 1
    return status
