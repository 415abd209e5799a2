import threading
from dataclasses import replace

import pytest
from rich.cells import cell_len

from council_tui.engine.events import Timing
from council_tui.engine.rubrics import Criterion, Rubric
from council_tui.engine.seats import Seat
from council_tui.ui.panel.scoreboard import scoreboard
from council_tui.ui.screens.gate import QUIET_SECONDS
from tests.panel.driving import enter, on_screen, panel_app, see, told, until
from tests.panel.table import by_place, calls, job, on_merit, seat, seat_all, shown
from tests.scripted import Reply

NARROW, WIDE = (80, 24), (160, 48)


@pytest.fixture(autouse=True)
def seated(server):
    seat_all(server)


async def ask(pilot):
    await enter(pilot, "Which fruit?")
    await see(pilot.app, "Judge again")


async def test_the_answers_stay_while_the_chair_scores_and_no_json_shows(server):
    scored, written = threading.Event(), threading.Event()

    def held(received):
        sheet = on_merit(received)
        return Reply(sheet, pieces=[sheet[:160], sheet[160:]], hold=scored)

    seat(server, "m1", score=held, synthesis=Reply("Eat bananas.", pieces=["Eat ", "bananas."], hold=written))
    async with (app := panel_app()).run_test(size=NARROW) as pilot:
        await enter(pilot, "Which fruit?")
        await see(app, "m1 is scoring the answers without names: 2 of 3")
        assert all(answer in on_screen(app) for answer in ("Apples.", "Bananas.", "Cherries."))
        assert "{" not in on_screen(app)
        scored.set()
        await see(app, "│ Eat")
        assert "36/40" in on_screen(app) and "m1 is writing the answer" in on_screen(app)
        written.set()
        await see(app, "* the scorer's own model")
        await pilot.press("escape", "4")
        await see(app, "m2 · 36 of 40. It says Bananas.")


async def test_the_answers_remain_when_every_judge_call_is_refused(server):
    for model in ("m1", "m2"):
        seat(server, model, score=Reply(status=400, error="no format"))
    async with (app := panel_app(4)).run_test(size=WIDE) as pilot:
        await ask(pilot)
        screen = on_screen(app)
    assert all(text in screen for text in ("Apples.", "Dates.", "Not judged.", "m2 gave no usable scores"))


async def test_judging_again_with_a_picked_model_calls_only_that_model(server):
    async with (app := panel_app()).run_test(size=NARROW) as pilot:
        await ask(pilot)
        await pilot.press("escape", "J")
        await see(app, "ollama/m5")
        await pilot.press("m", "5", "enter")
        await see(app, "scored by m5")
        await see(app, "Judge again")
        assert calls(server, 5) == [("m5:latest", "score"), ("m5:latest", "synthesis")]
        await pilot.press("escape")
        await enter(pilot, "/judge m2")
        await see(app, "scored by m2 (judge)")


async def test_a_mistyped_judge_does_not_cost_the_scoreboard(server):
    async with (app := panel_app()).run_test(size=NARROW) as pilot:
        await ask(pilot)
        await enter(pilot, "/judge ollama/typo")
        await see(app, "has no typo")
        await pilot.press("escape")
        await see(app, "Eat bananas.")
    assert len(server.chats) == 5


async def test_seats_that_were_stopped_are_not_called_by_judging_again(server):
    server.script("m2", Reply("One two.", hold=threading.Event()))
    async with (app := panel_app(2)).run_test(size=NARROW) as pilot:
        await enter(pilot, "Which fruit?")
        await see(app, "Answering blind: 1 of 2 done")
        await pilot.press("ctrl+g")
        await see(app, "Not judged.")
        await enter(pilot, "/judge m1")
        await until(lambda: "Continue the run first" in told(app))
    assert len(server.chats) == 2


async def test_one_key_scores_in_reverse_and_shows_a_flip_as_a_tie(server):
    seat(server, "m1", score=by_place)
    async with (app := panel_app(2)).run_test(size=NARROW) as pilot:
        await ask(pilot)
        await see(app, "A > B")
        await pilot.press("escape", "b")
        await see(app, "A/B flipped")
        assert "A = B" in on_screen(app)
    assert calls(server, 4) == [("m1", "score"), ("m1", "synthesis")]


async def test_a_lone_answer_is_shown_as_its_seats_own(server):
    server.script("m1", "")
    async with (app := panel_app(2)).run_test(size=NARROW) as pilot:
        await ask(pilot)
        assert "This is m2's own answer, not the council's" in on_screen(app)
        assert "synthesis" not in on_screen(app)


async def test_a_model_that_its_host_dropped_is_replaced_before_the_gate(server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENROUTER_API_KEY", "test-key")
    app = panel_app(seats=(Seat("ollama", "m1"), Seat("openrouter", "maker/retired")))
    async with app.run_test(size=NARROW) as pilot:
        await enter(pilot, "Which fruit?")
        await see(app, "openrouter does not list maker/retired")
        assert not server.chats
        await pilot.pause(QUIET_SECONDS)
        await pilot.press("r")
        await see(app, "ollama/m2")
        await pilot.press(*"ollama/m2", "enter")
        await see(app, "36/40")
        assert [each.model.removesuffix(":latest") for each in app.controller.lineup.seats] == ["m1", "m2"]


@pytest.mark.parametrize("criteria", [1, 4, 12])
async def test_the_scoreboard_fits_any_width_and_keeps_its_totals(council, server, criteria):
    rubric = Rubric("own", tuple(Criterion(f"正確さ [/b] number {n}") for n in range(criteria)))

    def score(received):
        marks = ", ".join(f'"{each.key}": 7.25' for each in rubric.criteria)
        return (
            "{"
            + ", ".join(f'"{label}": {{"reason": "{"So " * 99}", {marks}}}' for label in shown(received))
            + "}"
        )

    seat(server, "m1", "Apples.", score=score)
    seats = tuple(Seat("ollama", "m1", f"# [/a/b] 長い名前の席です {n}" * n) for n in range(1, 7))
    result = (await council.ask(job(seats=seats, rubric=rubric))).result

    for width in range(30, 220):
        _, *table = "".join(text for text, _ in scoreboard(result, [], width)).splitlines()
        assert max(map(cell_len, table)) <= width
        assert all(f"{7.25 * criteria:g}/{10 * criteria}" in row for row in table[1:])


@pytest.mark.parametrize(
    ("size", "options", "keys"),
    [
        pytest.param(NARROW, {}, [], id="narrow"),
        pytest.param(NARROW, {"review": "peers", "both_orders": True}, ["escape", "5"], id="peers"),
        pytest.param(WIDE, {}, [], id="wide"),
    ],
)
def test_the_panel_looks_right(snap_compare, size, options, keys):
    app = panel_app(4)
    describe = app.controller.council.describe

    async def at_a_fixed_port(seat):
        return replace(await describe(seat), host="127.0.0.1:11434")

    async def finish(pilot):
        app.controller.council.describe = at_a_fixed_port
        await app.controller.run(job(4, **options))
        exchange = app.controller.shown
        exchange.done = replace(exchange.done, seconds=12)
        for turn in exchange.turns.values():
            turn.ending = replace(turn.ending, timing=Timing(2.5))
        await app.workers.wait_for_complete()
        await pilot.press(*keys)
        app.main.draw()
        await pilot.pause(0.3)

    assert snap_compare(app, terminal_size=size, run_before=finish)
