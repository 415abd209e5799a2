"""What the screen says is whole, current, and leads somewhere."""

import threading

from rich.cells import cell_len

from council_tui.settings.lineup import COUNCILS, Lineup
from council_tui.ui.widgets.tabs import Tab, strip
from tests.decision.scripts import playing
from tests.driving import LARGE, SMALL, seat, using
from tests.scripted import Reply

LONG = "We are four engineers who know SQL and have a service to build. " * 3 + "Which store?"


async def test_a_long_question_says_how_to_read_it_whole(server):
    async with using("m1", size=SMALL) as user:
        await user.ask(LONG)
        await user.sees("… /question")
        assert "Which store?" not in user.screen
        await user.press("escape", "q")
        await user.sees("The question", "Which store?")
        await user.press("escape")
        await user.pilot.resize_terminal(*LARGE)
        await user.sees("Which store?", "Roster")
        assert "/question" not in user.screen


async def test_a_message_covers_no_pane_and_replaces_the_last(server):
    async with using("m1", size=SMALL) as user:
        await user.ask("Go")
        await user.send("/safe")
        await user.send("/safe")
        await user.sees("Safe mode is off.", "╰──", "Ask a follow-up")
        assert user.told == "Safe mode is off."
        assert "Safe mode is off." in user.screen.splitlines()[-3]
        await user.press("f2")
        await user.until(lambda: user.app.main.has_class("-covered"))
        assert not any(toast.display for toast in user.app.main.query("Toast"))


async def test_the_main_keys_are_not_shown_behind_a_dialog(server):
    async with using("m1", size=SMALL) as user:
        await user.press("f2")
        await user.sees("Roundtable options")
        await user.settle()
        assert "f1 Help" not in "".join(strip.text for strip in user.app.main._compositor.render_strips())
        await user.press("escape")
        await user.sees("f1 Help")


async def test_a_spare_escape_before_the_first_question_loses_no_typing(server):
    async with using("m1") as user:
        await user.press("escape", *"Hi")
        assert user.prompt == "Hi"


async def test_a_failed_seat_is_offered_a_retry_and_a_result_is_not(server):
    server.script("m2", Reply(status=400, error="no"), "Mended.")
    async with using("m1", "m2", size=SMALL) as user:
        await user.ask("Go")
        await user.runs(user.click("/retry 2 m2"))
        await user.sees("Mended.")
        await user.send("/mode debate")
        await user.ask("Go")
        await user.press("escape")
        await user.sees("esc Prompt", "m Another round", "d Positions")
        assert "r Retry" not in user.screen
        await user.press("1")
        await user.sees("r Retry")


async def test_modes_tabs_and_keys_can_be_clicked(server):
    async with using("m1", "m2", size=SMALL) as user:
        await user.pilot.click(offset=(24, 0))
        await user.sees("[Conductor]")
        await user.ask("Go")
        await user.click("2 m2")
        await user.sees("m2 · review")
        await user.click("Help")
        await user.sees("Asking")


async def test_a_silent_pane_says_what_it_waits_for(server):
    server.loaded["m1"] = 8192
    server.script("m1", Reply("Late.", hold_start=threading.Event()))
    async with using("m1") as user:
        await user.send("Go")
        await user.sees("Reading the prompt")


async def test_the_comparison_is_still_a_table_at_eighty_columns(server, steady):
    seats = [seat("m1", name=f"long-model-name:{n}", temperature=n / 4, top_p=n / 8) for n in (1, 2)]
    async with using(*seats, mode="conductor", size=SMALL) as user:
        await user.ask("Go")
        await user.send("/compare")
        await user.sees("This run", "─┼─", "Tok/s │ Total", "│ review ", "also shows In, First, Load")


async def test_a_finished_outcome_is_shown_from_its_beginning(server):
    hold, points = threading.Event(), "".join(f"- Point {n}\n" for n in range(40))
    server.script("m1", "A draft.", Reply(pieces=[f"Use Postgres.\n\n{points}", "- Last"], hold=hold))
    async with using("m1", "m2", mode="conductor", size=SMALL) as user:
        await user.send("Go")
        await user.sees("Point 39")
        hold.set()
        await user.sees("final answer · done", "Use Postgres.")


async def test_what_is_left_of_an_allowance_stays_in_view_at_eighty_columns(server, monkeypatch):
    monkeypatch.setattr("council_tui.ui.screens.gate.QUIET_SECONDS", 0)
    for setting, value in {"BASE_URL": server.url, "PRICE_IN": "3", "PRICE_OUT": "15"}.items():
        monkeypatch.setenv(f"OPENAI_COMPAT_{setting}", value)
    server.add_model("big", listing={"context_length": 1_000_000})
    async with using("compat/m1", size=SMALL) as user:
        await user.send("Go")
        await user.sees("Nothing has been sent")
        await user.press("a")
        await user.sees("This run's worst case is $0.")
        await user.runs(user.press("5", "enter"))
        await user.sees(" allowed")
        await user.send("/add")
        await user.sees("1M context")


async def test_the_gauge_keeps_its_threshold_on_a_narrow_screen(server):
    async with using("m1", "m2", mode="debate", size=(44, 16)) as user:
        await user.ask("Go")
        await user.sees("of 0.618")


async def test_seats_on_one_long_model_name_keep_what_tells_them_apart(server):
    server.add_model(model := "a-model-with-a-long-name:135m")
    async with using(*(seat(model, temperature=n) for n in (0, 1, 2)), size=SMALL) as user:
        await user.sees("… (2)", "… (3)")
        await user.ask("Go")
        await user.sees("… (2) · temp 1 · done")
        await user.press("escape", "1", "ctrl+f")
        await user.until(lambda: "temp 1" not in user.screen)
        await user.sees("… (2)", "… (3)")


async def test_sixteen_seats_are_named_or_counted(server):
    async with using(*(seat("m1", name=f"Reader {n:02}") for n in range(1, 17)), size=SMALL) as user:
        await user.sees("● Reader 01", "+11 more")
        await user.ask("Go")
        await user.press("escape", "9")
        await user.sees("◂", "8 Reader 08", " Reader 10", "▸")


def test_the_active_tab_is_always_in_the_strip():
    tabs = [Tab("", f"seat number {n}", "", "failed") for n in range(17)]
    for width in range(30, 400, 7):
        for active in range(17):
            parts = strip(tabs, active, width)
            assert sum(cell_len(text) for _, (text, _) in parts) <= width
            assert [at for at, (_, style) in parts if "reverse" in style] == [active]


async def test_a_filter_that_matches_nothing_says_so(server):
    async with using("m1") as user:
        await user.press("ctrl+p", *"zzzz")
        await user.sees("Nothing matches")


async def test_asking_a_decision_again_keeps_its_date_and_the_users_estimate(server):
    server.script("m1", playing(*[70] * 5))
    async with using("m1", mode="decision") as user:
        await user.sees("What are you deciding?")
        await user.runs(user.burst(*"Quit?", "enter", *["tab"] * 5, *"30d", "tab", *"40", "enter"))
        await user.sees("^l Resolve it when you know")
        first = user.exchange.job
        await user.runs(user.press("f5"))
        assert user.exchange.job is not first
        assert (user.exchange.job.resolve_by, user.exchange.job.user_score) == (first.resolve_by, 40)


async def test_an_error_is_taken_down_when_the_next_thing_is_sent(server):
    async with using("m1") as user:
        await user.send("/nonesuch")
        await user.sees("There is no command /nonesuch.")
        await user.press("ctrl+u")
        await user.send("/safe")
        await user.sees("Safe mode is on")
        assert "nonesuch" not in user.told


async def test_the_palette_knows_the_modes_by_name(server):
    async with using("m1") as user:
        await user.press("ctrl+p", *"decision mode", "enter")
        await user.sees("[Decision]")


async def test_each_option_is_explained_while_it_is_pointed_at(server):
    async with using("m1", mode="panel", size=SMALL) as user:
        await user.press("f2")
        await user.sees("The chair writes the final answer")
        await user.press("down", "down", "down")
        await user.sees("Score again with the answers reversed")


async def test_a_choice_that_is_cut_short_is_spelt_out_when_pointed_at(server):
    lineup = Lineup(seats=(seat("m1"),), description="A long account of it. " * 5 + "Finis.")
    COUNCILS.save("mine", lineup)
    async with using("m1", size=SMALL) as user:
        await user.send("/load")
        await user.sees("Load a council")
        await user.press(*"mine")
        await user.sees("Finis.")
