import threading
from datetime import datetime
from itertools import count

import pytest

from council_tui.ui.widgets.pane import Pane
from tests.driving import LARGE, SMALL, User, make_app, seat
from tests.scripted import Reply

QUESTION = "Postgres or DynamoDB for this new service?"
RICH = """\
## Start with Postgres

The team knows SQL, and **10K writes a second** fits one primary.

| Need | Postgres | DynamoDB |
|---|---|---|
| Joins | yes | no |
| Upkeep | some | none |

```sql
CREATE INDEX ON orders (customer_id);
```

Position: Postgres"""
DISSENT = (
    "Nobody here wants to be on call for a database, and the access pattern is one key.\n\nPosition: DynamoDB"
)
AGREED = "I take the point on hot partitions, so I have changed my mind.\n\nPosition: Postgres"
TRIO = (
    seat("llama3.2"),
    seat("qwen2.5", temperature=0.2),
    seat("gemma3", name="Sceptic", persona="Doubt it."),
)


async def nothing(user):
    await user.sees("Welcome")


async def ask(user):
    await user.ask(QUESTION)


async def mid_run(user):
    await user.send(QUESTION)
    await user.sees("Nobody here", "~41 tok/s", "thinking")
    await user.until(lambda: len(user.exchange.result.rounds[0].stands) == 1)


def pressing(*keys, sees):
    async def act(user):
        await nothing(user)
        await user.press(*keys)
        await user.sees(sees)

    return act


async def gate(user):
    await user.send(QUESTION)
    await user.sees("Nothing has been sent")


async def matrix(user):
    await ask(user)
    await user.press("escape", "d")
    await user.sees("Similarity")


async def at_the_failure(user):
    await ask(user)
    await user.press("escape", "4", "escape")


async def in_light(user):
    user.app.theme = "light"
    await ask(user)
    await user.press("escape", "2")


class Ticking:
    """A clock that starts on the same day in every picture."""

    def __init__(self):
        self._minutes = count()

    def now(self, zone):
        return datetime(2030, 6, 15, 9, next(self._minutes), tzinfo=zone)


async def history(user):
    await ask(user)
    await user.press("ctrl+n")
    await user.ask("What should the service be called?")
    await user.press("ctrl+o")
    await user.sees("2 conversations")
    await user.press("down")
    await user.sees("Start with Postgres" if user.app.size.height > 24 else f"│ {QUESTION}")


async def history_in_light(user):
    user.app.theme = "light"
    await history(user)


PAID = (TRIO[0], seat("compat/sonnet"), seat("compat/gpt"))
EIGHT = (*TRIO, seat("broken"), *(seat(f"m{n}") for n in range(5, 9)))
PICTURES = {
    "welcome-small": (SMALL, "roundtable", TRIO, nothing),
    "roundtable-small": (SMALL, "roundtable", TRIO, ask),
    "eight-small": (SMALL, "roundtable", EIGHT, at_the_failure),
    "eight-large": (LARGE, "roundtable", EIGHT, ask),
    "conductor-small": (SMALL, "conductor", TRIO, ask),
    "conductor-light-large": (LARGE, "conductor", TRIO, in_light),
    "debating-small": (SMALL, "debate", TRIO, mid_run),
    "debated-small": (SMALL, "debate", TRIO, ask),
    "debated-large": (LARGE, "debate", TRIO, ask),
    "matrix-small": (SMALL, "debate", TRIO, matrix),
    "gate-small": (SMALL, "conductor", PAID, gate),
    "roster-small": (SMALL, "roundtable", (*TRIO, PAID[1]), pressing("ctrl+r", "down", sees="Duplicate")),
    "editor-small": (SMALL, "roundtable", TRIO, pressing("ctrl+r", "end", "e", sees="Keep loaded")),
    "palette-small": (SMALL, "roundtable", TRIO, pressing("ctrl+p", sees="Switch the mode")),
    "history-small": (SMALL, "roundtable", TRIO, history),
    "history-light-large": (LARGE, "conductor", TRIO, history_in_light),
    "help-small": (SMALL, "roundtable", TRIO, pressing("f1", sees="Asking")),
}


@pytest.mark.parametrize("name", PICTURES)
def test_the_app_looks_right(snap_compare, server, steady, monkeypatch, name):
    size, mode, seats, act = PICTURES[name]
    for setting, value in {"BASE_URL": server.url, "PRICE_IN": "3", "PRICE_OUT": "15"}.items():
        monkeypatch.setenv(f"OPENAI_COMPAT_{setting}", value)
    if name.startswith("history"):
        monkeypatch.setattr("council_tui.engine.convening.datetime", Ticking())
        monkeypatch.setattr("council_tui.ui.history.columns.local_time", lambda _: "2030-06-15 09:30")
        monkeypatch.setattr(
            "council_tui.ui.history.columns.resuming", lambda _: "council --resume 0123456789ab"
        )
    hold = threading.Event() if act is mid_run else None
    server.script("llama3.2", Reply(RICH, usage=(90, 212)))
    server.script(
        "qwen2.5",
        Reply(pieces=[DISSENT[:60], DISSENT[60:]], hold=hold, usage=(90, 64)),
        Reply(AGREED, usage=(90, 31)),
    )
    server.script("gemma3", Reply(DISSENT, reasoning="Hm.", hold=hold, usage=(90, 88)))
    server.script("broken", Reply(status=500, error="out of memory", headers={"x-should-retry": "false"}))
    for model in ("sonnet", "gpt", "m5", "m6", "m7", "m8"):
        server.script(model, Reply(AGREED, usage=(90, 31)))

    async def run_before(pilot):
        user = User(pilot)
        await user.until(lambda: len(user.app.controller.infos) == len(seats))
        await act(user)
        await user.settle()
        # How far a pane has followed its text depends on how many frames the reply took.
        for pane in user.app.main.query(Pane):
            pane.action_scroll_home()
        await user.settle()

    assert snap_compare(make_app(*seats, mode=mode), terminal_size=size, run_before=run_before)
