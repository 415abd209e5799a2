"""`council completion SHELL`: a static script, so that pressing tab starts no Python."""

from argparse import Namespace

import shtab

from council_tui.cli.parser import build_parser

_ALSO_FOR_THE_LONG_NAME = {
    "bash": "complete -o bashdefault -F _shtab_council council-tui",
    "fish": "complete -c council-tui --wraps council",
}


def run(args: Namespace) -> int:
    script = shtab.complete(build_parser(), args.shell)
    if args.shell == "zsh":
        script = script.replace("#compdef council\n", "#compdef council council-tui\n", 1)
    print(script, _ALSO_FOR_THE_LONG_NAME.get(args.shell, ""), sep="\n")
    return 0
