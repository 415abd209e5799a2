"""The `council` command. Each command is the file of its name here, whose `run` gives the exit status."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from council_tui.cli.parser import build_parser
from council_tui.common.errors import CouncilError, UsageError


def main(arguments: Sequence[str] | None = None) -> int:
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
        # The reader has gone, as `head` does. Python would otherwise complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
