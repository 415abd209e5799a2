import threading
from dataclasses import replace

import pytest
from rich.cells import cell_len

from council_tui.engine.rubrics import Criterion, Rubric
from council_tui.engine.seats import Seat
from council_tui.ui.panel.scoreboard import scoreboard
from council_tui.ui.screens.gate import QUIET_SECONDS
from tests.driving import LARGE, SMALL, User, make_app, using
from tests.panel.table import by_place, calls, job, on_merit, seat, seat_all, shown
from tests.scripted import Reply


@pytest.fixture(autouse=True)
def seated(server):
    seat_all(server)


async def ask(user):
    await user.send("Which fruit?")
    await user.sees("Judge again")


async def test_the_answers_stay_while_the_chair_scores_and_no_json_shows(server):
    scored, written = threading.Event(), threading.Event()

    def held(received):
        sheet = on_merit(received)
        return Reply(sheet, pieces=[sheet[:160], sheet[160:]], hold=scored)

    seat(server, "m1", score=held, synthesis=Reply("Eat bananas.", pieces=["Eat ", "bananas."], hold=written))
    async with using("m1", "m2", "m3", mode="panel", size=SMALL) as user:
        await user.send("Which fruit?")
        await user.sees("m1 is scoring the answers without names: 2 of 3")
        assert all(answer in user.screen for answer in ("Apples.", "Bananas.", "Cherries."))
        assert "{" not in user.screen
        scored.set()
        await user.sees("│ Eat")
        assert "36/40" in user.screen and "m1 is writing the answer" in user.screen
        written.set()
        await user.sees("* the scorer's own model")
        await user.press("escape", "4")
        await user.sees("m2 · 36 of 40. It says Bananas.")


async def test_the_scoreboard_says_which_setting_of_one_model_won(server):
    seats = [Seat("ollama", "m1", temperature=each) for each in (0, 0.7)]
    async with using(*seats, mode="panel", size=SMALL) as user:
        await ask(user)
        await user.sees("m1*      temp 0 ", "m1 (2)*  temp 0.7 ", "Total")


async def test_the_answers_remain_when_every_judge_call_is_refused(server):
    for model in ("m1", "m2"):
        seat(server, model, score=Reply(status=400, error="no format"))
    async with using("m1", "m2", "m3", "m4", mode="panel", size=LARGE) as user:
        await ask(user)
        screen = user.screen
    assert all(text in screen for text in ("Apples.", "Dates.", "Not judged.", "m2 gave no usable scores"))


async def test_judging_again_with_a_picked_model_calls_only_that_model(server):
    async with using("m1", "m2", "m3", mode="panel", size=SMALL) as user:
        await ask(user)
        await user.press("escape", "J")
        await user.sees("ollama/m5")
        await user.press("m", "5", "enter")
        await user.sees("scored by m5")
        await user.sees("Judge again")
        assert calls(server, 5) == [("m5:latest", "score"), ("m5:latest", "synthesis")]
        await user.press("escape")
        await user.send("/judge m2")
        await user.sees("scored by m2 (judge)")


async def test_a_judge_that_fails_leaves_the_earlier_verdict_in_view_and_after_a_restart(server):
    seat(server, "m5", score="I cannot score these.")
    kept = ("m5 gave no usable scores", "the earlier verdict, by m1", "36/40", "Eat bananas.")
    async with using("m1", "m2", "m3", mode="panel", size=SMALL) as user:
        await ask(user)
        await user.ask("/judge ollama/m5")
        await user.sees(*kept)
    async with using("m1", size=SMALL) as user:
        await user.press("ctrl+o")
        await user.sees("1 conversation")
        await user.press("enter")
        await user.sees(*kept)
        await user.ask("/judge m2")
        await user.sees("scored by m2 (judge)")


async def test_a_verdict_on_answers_that_were_since_retried_is_not_shown(server):
    async with using("m1", "m2", mode="panel", size=SMALL) as user:
        await ask(user)
        for model in ("m1", "m2"):
            seat(server, model, "Quinces.", score="I cannot score these.")
        await user.ask("/retry 2")
        await user.sees("Quinces.", "Not judged.")


async def test_a_mistyped_judge_does_not_cost_the_scoreboard(server):
    async with using("m1", "m2", "m3", mode="panel", size=SMALL) as user:
        await ask(user)
        await user.send("/judge ollama/typo")
        await user.sees("has no typo")
        await user.press("escape")
        await user.sees("Eat bananas.")
    assert len(server.chats) == 5


async def test_seats_that_were_stopped_are_not_called_by_judging_again(server):
    server.script("m2", Reply("One two.", hold=threading.Event()))
    async with using("m1", "m2", mode="panel", size=SMALL) as user:
        await user.send("Which fruit?")
        await user.sees("Answering blind: 1 of 2 done")
        await user.press("ctrl+g")
        await user.sees("Not judged.")
        await user.send("/judge m1")
        await user.until(lambda: "Continue the run first" in user.told)
    assert len(server.chats) == 2


async def test_one_key_scores_in_reverse_and_shows_a_flip_as_a_tie(server):
    seat(server, "m1", score=by_place)
    async with using("m1", "m2", mode="panel", size=SMALL) as user:
        await ask(user)
        await user.sees("A > B")
        await user.press("escape", "b")
        await user.sees("A/B flipped")
        assert "A = B" in user.screen
    assert calls(server, 4) == [("m1", "score"), ("m1", "synthesis")]


async def test_a_lone_answer_is_shown_as_its_seats_own(server):
    server.script("m1", "")
    async with using("m1", "m2", mode="panel", size=SMALL) as user:
        await ask(user)
        assert "This is m2's own answer, not the council's" in user.screen
        assert "final answer" not in user.screen.lower()
        user.exchange.result = replace(user.exchange.result, notes=())  # As a damaged log may have it.
        await user.settle()
        await user.sees("Not judged.")


async def test_a_model_that_its_host_dropped_is_replaced_before_the_gate(server, monkeypatch):
    monkeypatch.setenv("OPENROUTER_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENROUTER_API_KEY", "test-key")
    async with using("m1", "openrouter/maker/retired", mode="panel", size=SMALL) as user:
        await user.send("Which fruit?")
        await user.sees("openrouter does not list maker/retired")
        assert not server.chats
        await user.pilot.pause(QUIET_SECONDS)
        await user.press("r")
        await user.sees("ollama/m2")
        await user.press(*"ollama/m2", "enter")
        await user.sees("36/40")
        assert [each.model.removesuffix(":latest") for each in user.app.controller.lineup.seats] == [
            "m1",
            "m2",
        ]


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
        parts = scoreboard(result, [], width, {"p1": "temp 0.7 · top_p 0.95"})
        _, *table = "".join(text for text, _ in parts).splitlines()
        assert max(map(cell_len, table)) <= width
        assert all(f"{7.25 * criteria:g}/{10 * criteria}" in row for row in table[1:])


@pytest.mark.parametrize(
    ("size", "options", "keys"),
    [
        pytest.param(SMALL, {}, [], id="narrow"),
        pytest.param(SMALL, {"review": "peers", "both_orders": True}, ["escape", "5"], id="peers"),
        pytest.param(LARGE, {}, [], id="wide"),
    ],
)
def test_the_panel_looks_right(snap_compare, steady, size, options, keys):
    async def finish(pilot):
        user = User(pilot)
        await user.until(lambda: len(user.app.controller.infos) == 4)
        await user.app.controller.run(job(4, **options))
        await user.press(*keys)
        await user.settle()

    assert snap_compare(make_app("m1", "m2", "m3", "m4", mode="panel"), terminal_size=size, run_before=finish)
