"""What may follow a debate."""

from dataclasses import replace

from council_tui.common.text import markdown_table, one_line
from council_tui.engine.convergence.standings import NO_POSITION, DebateResult, Stand
from council_tui.engine.modes.debate import one_more_round
from council_tui.engine.prompts import paragraphs
from council_tui.ui.app import CouncilApp
from council_tui.ui.dialogs import AskText, Choose
from council_tui.ui.screens.reader import Reader
from council_tui.ui.widgets.gauge import score


async def one_more(app: CouncilApp, remark: str) -> None:
    if shown := app.controller.shown:
        await app.controller.run(one_more_round(shown.job, shown.result.round, remark))


async def remark(app: CouncilApp, text: str) -> None:
    asking = AskText("Your remark to the debaters", hint="They read it before one more round.")
    if text := await asking.unless_given(app, text):
        await one_more(app, text)


async def sum_up(app: CouncilApp, name: str) -> None:
    if shown := app.controller.shown:
        names = {turn.who.pid: turn.who.name for turn in shown.turns.values() if turn.ok}
        named = next((pid for pid in names if names[pid] == name), None)
        if pid := named or await app.push_screen_wait(Choose("Who sums up?", names)):
            earlier = [key for key in shown.turns if key.phase == "summary"]
            await app.controller.run(replace(shown.job, sum_up_by=pid), earlier)


def detail(app: CouncilApp, _: str) -> None:
    if shown := app.controller.shown:
        app.push_screen(Reader("Positions", _detail(shown.result, app.controller.place.page)))


def _detail(result: DebateResult, page: int) -> str:
    shown = result.rounds[page - 1]
    numbers = [str(number) for number, _ in enumerate(shown.stands, 1)]
    matrix = [
        [
            f"{at + 1} {stand.name}",
            *(_cell(value, result) if to != at else "" for to, value in enumerate(row)),
        ]
        for at, (stand, row) in enumerate(zip(shown.stands, shown.matrix, strict=True))
    ]
    positions = [
        (stand.name, each.round, _position(stand))
        for last in result.rounds[-1].stands
        for each in result.rounds
        for stand in each.stands
        if stand.pid == last.pid
    ]
    return paragraphs(
        f"## Similarity of each pair in round {page}",
        markdown_table(["Seat", *numbers], matrix),
        f"*✓ marks a pair that reaches {result.threshold:.3f}. The gauge shows the lowest.*",
        "## Positions, round by round",
        markdown_table(("Seat", "Round", "Position"), positions),
    )


def _cell(value: float, result: DebateResult) -> str:
    return score(value) + (" ✓" if value >= result.threshold else "")


def _position(stand: Stand) -> str:
    note = " (moved)" if stand.moved else " (kept from before)" if stand.carried else ""
    return one_line(stand.position or NO_POSITION, 300) + note
