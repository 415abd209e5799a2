"""What may follow a Panel."""

from dataclasses import replace

from council_tui.engine.panel.planning import check_answered, judging_again, scoring_in_reverse
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.model_picker import pick_models
from council_tui.ui.screens.picker import Item
from council_tui.ui.workbench.missing import ready_to_run


async def judge_again(app: CouncilApp, name: str) -> None:
    """`name` is a seat's, or provider/model. Without one, the user picks."""
    if (shown := app.controller.shown) is None:
        return
    check_answered(shown)
    if not name:
        turns = shown.turns.values()
        roles = {
            turn.who.seat.address: "answered" for turn in turns if turn.key.phase == "answer" and turn.ok
        }
        if judge := shown.job.judge:
            roles.setdefault(judge.address, "judged")
        first = [Item(address, address, role) for address, role in roles.items()]
        if not (chosen := await pick_models(app, "Who judges these answers?", first=first)):
            return
        name = chosen[0].address
    # A known seat brings its options, such as its context size.
    known = (*filter(None, [shown.job.judge]), *shown.job.seats, *app.controller.lineup.seats)
    judge = replace(app.controller.lineup, seats=known).seat_named(name)
    ready = await ready_to_run(app, replace(shown.job, seats=(judge,), judge=judge))
    if ready and ready.judge:
        await app.controller.run(*judging_again(shown, ready.judge))


async def both_orders(app: CouncilApp, _: str) -> None:
    if shown := app.controller.shown:
        await app.controller.run(*scoring_in_reverse(shown))
