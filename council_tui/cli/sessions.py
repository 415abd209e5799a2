"""`council sessions`: list and export, without the screen."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import closing

from council_tui.cli.output import output_path, print_row, write_out
from council_tui.common.validation import to_json
from council_tui.sessions.folder import find_log
from council_tui.sessions.index import Index, Summary
from council_tui.sessions.wording import ending_word, local_time, modes_word, money


def run(args: Namespace) -> int:
    if args.action == "export":
        _export(args)
        return 0
    with closing(Index()) as index:
        summaries = index.listing().summaries
    if args.json:
        print(to_json(summaries))
    else:
        _list(summaries)
    return 0


def _list(summaries: Sequence[Summary]) -> None:
    if not summaries:
        print('No conversations yet. Each is saved as it happens: try council ask "your question".')
        return
    print(f"{'ID':12}  {'Date':16}  {'Mode':13} {'Seats':>5} {'Cost':>8}  Title")
    for each in summaries:
        ending = ending_word(each.status)
        print_row(
            f"{each.id:12}  {local_time(each.updated_at)}  {modes_word(each.modes):13} {len(each.seats):5} "
            f"{money(each.cost_usd, each.cost_estimated):>8}  {f'({ending}) ' if ending else ''}{each.title}"
        )


def _export(args: Namespace) -> None:
    from council_tui.sessions.export import as_json, as_markdown
    from council_tui.sessions.loading import load_session

    session = load_session(find_log(args.id))
    if session.warning:
        print(session.warning, file=sys.stderr)
    path = output_path(args.output)
    if args.json or (path and path.suffix.lower() == ".json"):
        text = as_json(session.transcript, session.id, session.name)
    else:
        text = as_markdown(session.transcript, session.name)
    write_out(text, path)
