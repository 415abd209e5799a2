"""`council completion SHELL`: a static script, so that pressing tab starts no Python."""

from argparse import Namespace

import shtab

from council_tui.cli.parser import build_parser

_ALSO_FOR_THE_LONG_NAME = {
    "bash": "complete -o bashdefault -F _shtab_council council-tui",
    "fish": "complete -c council-tui --wraps council",
}
_REPLACEMENTS = {
    "zsh": {"#compdef council\n": "#compdef council council-tui\n"},
    # shtab would offer the outcomes as the fourth word of every command.
    "tcsh": {"complete council ": "complete {council,council-tui} ", "'p/4/": "'N/resolve/"},
}


def run(args: Namespace) -> int:
    script = shtab.complete(build_parser(), args.shell)
    for old, new in _REPLACEMENTS.get(args.shell, {}).items():
        script = script.replace(old, new, 1)
    print(script, _ALSO_FOR_THE_LONG_NAME.get(args.shell, ""), sep="\n")
    return 0
