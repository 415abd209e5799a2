"""When an action is available."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


def always(app: "CouncilApp") -> bool:
    return True


def running(app: "CouncilApp") -> bool:
    return app.controller.council.busy


def working(app: "CouncilApp") -> bool:
    return running(app) or bool(app.controller.activity)


def idle(app: "CouncilApp") -> bool:
    return not running(app)


def seated(app: "CouncilApp") -> bool:
    return bool(app.controller.lineup.seats)


def roster_changed(app: "CouncilApp") -> bool:
    return bool(app.controller.earlier_rosters)


def attached(app: "CouncilApp") -> bool:
    return bool(app.controller.documents)


def asked(app: "CouncilApp") -> bool:
    return app.controller.shown is not None


def unasked(app: "CouncilApp") -> bool:
    return not asked(app)


def can_leave(app: "CouncilApp") -> bool:
    """Before the first question a spare Escape stays in the prompt, or what is typed next would be lost."""
    return asked(app) or app.main.scope != "prompt"


def on_a_turn(app: "CouncilApp") -> bool:
    return app.main.stage.pane.card.turn is not None


def on_reasoning(app: "CouncilApp") -> bool:
    return (turn := app.main.stage.pane.card.turn) is not None and bool(turn.reasoning)


def one_model_twice(app: "CouncilApp") -> bool:
    seats = shown.job.seats if (shown := app.controller.shown) and idle(app) else ()
    return len({seat.address for seat in seats}) < len(seats)


def settled(app: "CouncilApp") -> bool:
    return asked(app) and idle(app)


def settled_in(*modes: str) -> Callable[["CouncilApp"], bool]:
    return lambda app: idle(app) and (shown := app.controller.shown) is not None and shown.job.mode in modes


def unfinished(app: "CouncilApp") -> bool:
    return not working(app) and (shown := app.controller.shown) is not None and shown.unfinished


def _has_outcome(app: "CouncilApp", *modes: str) -> bool:
    return settled_in(*modes)(app) and (shown := app.controller.shown) is not None and shown.has_outcome


def debated(app: "CouncilApp") -> bool:
    return _has_outcome(app, "debate")


def decided(app: "CouncilApp") -> bool:
    return _has_outcome(app, "decision")


def predicted(app: "CouncilApp") -> bool:
    controller = app.controller
    if not (decided(app) and controller.config.save and (shown := controller.shown)):
        return False
    return not (controller.log_notices.get(shown.job.id) or shown.job.id in controller.resolved)


def can_sum_up(app: "CouncilApp") -> bool:
    shown = app.controller.shown
    return _has_outcome(app, "debate", "roundtable") and shown is not None and shown.result.answered > 1


def one_order_scored(app: "CouncilApp") -> bool:
    shown = app.controller.shown
    return _has_outcome(app, "panel") and shown is not None and not shown.job.both_orders


def measured(app: "CouncilApp") -> bool:
    shown = app.controller.shown
    return shown is not None and shown.job.mode == "debate" and shown.result is not None


def has_earlier(app: "CouncilApp") -> bool:
    return app.controller.place.neighbour(-1) is not None


def has_later(app: "CouncilApp") -> bool:
    return app.controller.place.neighbour(1) is not None
