"""`council` with no command: the full-screen app."""

import sys
from argparse import Namespace
from dataclasses import replace

from council_tui.common.errors import UsageError
from council_tui.engine.seats import Seat
from council_tui.settings.config import load_config
from council_tui.settings.lineup import COUNCILS
from council_tui.settings.memory import recall


def run(args: Namespace) -> int:
    config, memory = load_config(), recall()
    lineup, session = memory.lineup, None
    if args.resume is not None:
        from council_tui.sessions.loading import open_session
        from council_tui.ui.history.lineup import lineup_of

        session = open_session(args.resume)
        lineup = lineup_of(session.transcript, lineup)
    lineup = COUNCILS.load(args.council) if args.council else lineup
    named = tuple(map(Seat.parse, args.seats or ()))
    seats = named or lineup.seats or memory.lineup.seats
    lineup = replace(lineup, seats=seats, mode=args.mode or lineup.mode, safe=args.safe or lineup.safe)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError('The app needs a terminal. Without one, use council ask "your question".')

    from council_tui.ui.launch import launch

    config = replace(config, save=config.save and not args.no_save)
    return launch(config, memory, lineup, session, {seat.address for seat in named})
