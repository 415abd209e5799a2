"""Every command and flag. It imports almost nothing, so that `--help` is instant."""

import argparse
import re
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NoReturn

from council_tui import __version__
from council_tui.engine.modes import MODES

_EXITS = (
    "Exit status: 0 a result, 1 no result, 2 bad usage, 3 stopped by the cost gate or cap, 130 interrupted."
)


class _Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._words: list[str] = sys.argv[1:] if args is None else [*args]
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        """One line, where the whole synopsis would bury it."""
        for flag, value in pairwise(self._words):
            # argparse takes the value of a flag that it does not know for the command.
            is_unknown = re.fullmatch(r"--[\w-]+", flag) and flag not in self._option_string_actions
            if is_unknown and message.startswith(f"argument COMMAND: invalid choice: {value!r}"):
                message = f"{flag} is not an option of the app. A command's own options go after it"
        stray = re.match(r"unrecognized arguments: [^-]|argument COMMAND: invalid choice", message)
        remedy = 'A question goes in quotes: council ask "your question". ' if stray else ""
        self.exit(2, f"{self.prog}: {message}. {remedy}See {self.prog} --help.\n")


def build_parser() -> argparse.ArgumentParser:
    # Abbreviations are off everywhere, or --y would count as --yes and approve spending.
    parser = _Parser(
        "council",
        description="Several language models deliberate on your question. With no command, opens the app.",
        epilog=_EXITS,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"council-tui {__version__}")
    _add_lineup(parser)
    parser.add_argument(
        "--resume", nargs="?", const="", metavar="ID", help="open the latest conversation, or ID"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=does, allow_abbrev=False)

    _add_ask(command("ask", "run one question, with no screen"))
    _add_predictions(command("predictions", "list, resolve and score predictions"))
    _add_sessions(command("sessions", "list and export saved conversations"))
    command("doctor", "check the settings, providers and terminal")
    serve = command("serve", "answer over HTTP")
    serve.add_argument("--host", help="the address to listen on (default: HOST, or 127.0.0.1)")
    serve.add_argument("--port", help="the port (default: PORT, or 8800)")
    serve.add_argument(
        "--safe", action="store_true", default=argparse.SUPPRESS, help="safe mode for every request"
    )
    command("completion", "print a shell completion script").add_argument(
        "shell", choices=("bash", "zsh", "fish", "tcsh")
    )
    return parser


def _add_lineup(parser: argparse.ArgumentParser, **more: Any) -> None:
    def add(*names: str, **options: Any) -> None:
        parser.add_argument(*names, **options, **more)

    add(
        "-m", "--model", dest="seats", action="append", metavar="SEAT", help="provider/model; repeat for more"
    )
    add("--mode", choices=MODES, metavar="MODE", help=", ".join(MODES))
    add("--council", metavar="NAME", help="use a saved council")
    add("--safe", action="store_true", help="call no model whose retention is required or unknown")
    add("--no-save", action="store_true", help="save no conversation and log no prediction")


def _add_ask(ask: argparse.ArgumentParser) -> None:
    ask.epilog = _EXITS
    ask.add_argument("question", metavar="QUESTION", help="the question, or - for standard input")
    # So that these flags count before the command too.
    _add_lineup(ask, default=argparse.SUPPRESS)
    ask.add_argument("--json", action="store_true", help="print one event a line")
    ask.add_argument("--max-tokens", type=int, metavar="N", help="the limit of every reply")
    attach = ask.add_argument(
        "--attach",
        action="append",
        metavar="PATH|URL",
        help="a document, or - for standard input; repeat for more",
    )
    _completes_paths(attach)
    ask.add_argument("--send-pdf", action="store_true", help="send PDFs whole to the seats that take them")

    add = ask.add_argument_group("money").add_argument
    add("--yes", action="store_true", help="approve the cost")
    add("--max-cost", metavar="USD", help="approve the cost, and never spend more than this")
    ask.add_argument_group("debate").add_argument(
        "--rounds", type=int, metavar="N", help="at most (default: 4)"
    )
    add = ask.add_argument_group("panel").add_argument
    add("--judge", metavar="SEAT", help="the chair (default: the first seat)")
    add("--review", choices=("chair", "peers"), help="who scores the answers")
    add("--rubric", metavar="NAME", help="academic (default), general, code-review or your own")
    add("--both-orders", action="store_true", help="score again in reverse order, and average")
    add = ask.add_argument_group("decision").add_argument
    add(
        "--domain",
        metavar="NAME",
        help="founder (default), engineer, investor, career, product, quant or yours",
    )
    add("--context", metavar="TEXT", help="the facts that bear on the decision")
    add("--claim", metavar="TEXT", help="what it would mean for going ahead to succeed")
    add("--option", dest="options", action="append", metavar="TEXT", help="give twice, for A or B")
    add("--oracle", metavar="SEAT", help="a model that ratifies or overrides the verdict")
    add("--resolve-by", metavar="DATE", help="YYYY-MM-DD, or a span such as 90d (default: a year)")
    add("--my-score", dest="user_score", metavar="N", help="your own probability, 0 to 100")


def _actions(parser: argparse.ArgumentParser) -> Callable[[str, str], argparse.ArgumentParser]:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    return lambda name, does: actions.add_parser(name, help=does, description=does, allow_abbrev=False)


def _add_predictions(parser: argparse.ArgumentParser) -> None:
    action = _actions(parser)
    for each in (action("list", "list the predictions"), action("report", "show the Brier scores")):
        each.add_argument("--json", action="store_true", help="print JSON")
    resolve = action("resolve", "record whether a claim came true")
    resolve.add_argument("id", metavar="ID", help="the prediction's id, or its beginning")
    resolve.add_argument("outcome", choices=("yes", "no", "void"))
    _add_output(action("export", "write all as CSV"))


def _add_sessions(parser: argparse.ArgumentParser) -> None:
    action = _actions(parser)
    action("list", "list the conversations").add_argument("--json", action="store_true", help="print JSON")
    export = action("export", "write one as Markdown or JSON")
    export.add_argument("id", metavar="ID", help="the conversation's id, or its beginning")
    export.add_argument("--json", action="store_true", help="write JSON")
    _add_output(export)


def _add_output(export: argparse.ArgumentParser) -> None:
    _completes_paths(export.add_argument("-o", "--output", metavar="FILE", help="a new file"))


def _completes_paths(flag: argparse.Action) -> None:
    """This is `shtab.FILE`, which only `council completion` should pay to import."""
    flag.complete = {  # type: ignore[attr-defined]
        "bash": "_shtab_compgen_files",
        "zsh": "_files",
        "fish": "(__fish_complete_path (commandline -ct))",
        "tcsh": "f",
    }
