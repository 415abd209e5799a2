"""What `council ask` prints, saves and exits with."""

import pytest

from council_tui.cli.main import main
from council_tui.common.paths import data_dir
from council_tui.engine.seats import Seat
from council_tui.predictions import PredictionLog
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import Memory, remember
from tests.cli.running import events_in, meter, seats
from tests.decision.scripts import playing
from tests.panel import table
from tests.scripted import Reply
from tests.setting_up import write_setting


@pytest.fixture
def ask(server, capsys):
    def run(*arguments):
        return main(["ask", *arguments]), *capsys.readouterr()

    return run


def sessions():
    return list(data_dir().glob("sessions/*.jsonl"))


def test_one_seat_prints_its_reply_and_nothing_else(server, ask):
    server.script("m1", "\n  Red [/b] is\n\n    *warm*.  \n\n")
    status, out, err = ask("A colour?", *seats("m1"))
    assert (status, out) == (0, "Red [/b] is\n\n    *warm*.\n")
    assert "m1: done" in err and "Free" in err


def test_a_roundtable_prints_every_reply_and_marks_those_that_are_not_whole(server, ask):
    server.script("m1", Reply("Red is", stop="length"))
    server.script("m2", Reply("Blue might", stop=None))
    server.script("m3", "Green.")
    status, out, err = ask("A colour?", *seats("m1", "m2", "absent", "m3"))
    assert status == 0
    assert out.split("\n\n") == [
        *("## m1", "Red is", "*The reply reached the limit.*"),
        *("## m2", "Blue might", "*Unfinished: cut off.*"),
        *("## m3", "Green.", "*2 of 4 answered.*\n"),
    ]
    assert "m2: cut off." in err and "absent: failed." in err


def test_a_final_text_that_overrules_its_tokens_comes_last(server, ask):
    server.script("m1", Reply(pieces=["Maybe B.", "</think>", "Use A."], delay=0.03))
    _, out, _ = ask("Which?", *seats("m1"))
    assert out.endswith("was the model's reasoning. Its answer:*\n\nUse A.\n")


def test_conductor_prints_only_the_final_answer(server, ask):
    server.script("m1", "The draft.", "The final answer.")
    server.script("m2", "A refinement.")
    assert ask("Why?", "--mode", "conductor", *seats("m1", "m2"))[:2] == (0, "The final answer.\n")


def test_a_final_answer_that_breaks_off_is_marked_before_its_replacement(server, ask):
    server.script("m1", "The draft.", Reply("Half an", stop=None))
    server.script("m2", "A refinement.", "A whole answer.")
    _, out, _ = ask("Why?", "--mode", "conductor", *seats("m1", "m2"))
    assert out == "Half an\n\n*Unfinished: cut off.*\n\nA whole answer.\n"


def test_panel_prints_the_answer_once_and_then_the_scoreboard(server, ask):
    table.seat_all(server)
    status, out, _ = ask("Which fruit?", "--judge", "ollama/m5", *seats("m1", "m2"))
    assert status == 0
    assert out.startswith(table.SYNTHESIS) and out.count(table.SYNTHESIS) == 1
    assert "| Rank |" in out and '"reason"' not in out


def test_debate_prints_its_result_and_not_the_speeches(server, ask):
    for model in ("m1", "m2"):
        server.script(model, "A long speech.\n\nPosition: Use Postgres")
    status, out, err = ask("Postgres or MySQL?", "--rounds", "2", *seats("m1", "m2"))
    assert status == 0
    assert "Use Postgres (m1, m2)" in out and "speech" not in out
    assert "Round 1" in err


def test_a_decision_prints_its_verdict_and_logs_a_prediction(server, ask):
    server.script("m1", playing(72, 76, 80, 84, 88))
    status, out, err = ask("Quit?", "--my-score", "0", "--resolve-by", "2999-01-02", *seats("m1"))
    [logged] = PredictionLog().load().records
    assert status == 0 and out.startswith("## GO") and "{" not in out
    assert (logged.user_score, str(logged.resolve_by)) == (0, "2999-01-02")
    assert [logged.session_id] == [path.stem for path in sessions()]
    assert logged.prediction_id in err


def test_json_gives_every_event_with_done_last(server, ask):
    server.script("m1", "One\u2028two é.")
    status, out, err = ask("Count", "--json", *seats("m1"))
    events = events_in(out)
    assert (status, err) == (0, "")
    assert [events[0]["event"], events[-2]["event"], events[-1]["event"]] == [
        "council_started",
        "round_done",
        "done",
    ]
    assert "".join(each["text"] for each in events if each["event"] == "token") == "One\u2028two é."


def test_no_result_exits_1_with_nothing_on_standard_output(ask):
    status, out, err = ask("Why?", *seats("absent"))
    assert (status, out) == (1, "")
    assert "No seat answered" in err


def test_replies_are_not_lost_when_there_is_no_result_and_no_session(server, ask):
    for model in ("m1", "m2"):
        table.seat(server, model, score="No idea.")
    status, out, err = ask("Which fruit?", "--mode", "panel", "--no-save", *seats("m1", "m2"))
    assert (status, out) == (1, "")
    assert "Apples." in err and "Bananas." in err


def test_replies_are_not_lost_when_there_is_no_result_and_the_session_cannot_be_written(server, ask):
    for model in ("m1", "m2"):
        table.seat(server, model, score="No idea.")
    data_dir().mkdir(parents=True)
    (data_dir() / "sessions").touch()
    _, _, err = ask("Which fruit?", "--mode", "panel", *seats("m1", "m2"))
    assert "Apples." in err and "Bananas." in err and "--resume" not in err


def test_a_decision_that_is_not_to_be_saved_leaves_nothing_on_disk(server, ask):
    server.script("m1", playing(70, 80, 90, 80, 75))
    status, _, err = ask("Resign?", "--mode", "decision", "--no-save", *seats("m1"))
    assert status == 0 and "prediction" not in err and not data_dir().exists()


def test_an_answer_in_echoed_tags_is_printed_once_and_not_called_reasoning(server, ask):
    server.script("m1", '<reply from="m1">\nApples.\n</reply>')
    _, out, _ = ask("Which fruit?", *seats("m1"))
    assert out.count("Apples.") == 1 and "reasoning" not in out


def test_an_attachment_is_sent_and_its_quotations_are_checked(server, ask, tmp_path):
    (path := tmp_path / "notes.txt").write_text("The orchard gave four tons of apples last year.")
    server.script("m1", 'It says "the orchard gave nine tons of pears in all" (p. 1).')
    _, _, err = ask("How much?", "--attach", str(path), "--attach", str(path), *seats("m1"))
    assert server.chats[0].text.count("four tons") == 1
    assert "notes.txt · 1 page" in err and "not found" in err


class TestMoney:
    @pytest.fixture(autouse=True)
    def metered(self, server, monkeypatch):
        meter(server, monkeypatch)
        server.script("m1", "Yes.")

    def test_without_approval_nothing_is_sent_not_even_to_a_free_seat(self, server, ask):
        status, out, err = ask("Why?", *seats("m1", "compat/m1"))
        assert (status, out, server.chats, sessions()) == (3, "", [], [])
        assert "worst case $" in err and "--max-cost" in err

    def test_json_shows_the_gate_and_then_done(self, ask):
        status, out, _ = ask("Why?", "--json", *seats("compat/m1"))
        gate, done = events_in(out)
        assert (status, gate["event"], done["status"]) == (3, "cost_gate", "declined")
        assert gate["worst_case_usd"] > 0

    @pytest.mark.parametrize("approval", [["--yes"], ["--max-cost", "$0.50"]])
    def test_an_approval_runs_it_and_the_cost_is_shown(self, ask, approval):
        status, out, err = ask("Why?", *approval, *seats("compat/m1"))
        assert (status, out) == (0, "Yes.\n")
        assert "Cost $0.000" in err

    @pytest.mark.parametrize("cap", ["0", "0.00001"])
    def test_a_cap_holds_even_beside_yes(self, server, ask, cap):
        status, _, err = ask("Why?", "--yes", "--max-cost", cap, *seats("compat/m1"))
        assert (status, server.chats) == (3, [])
        assert "over the cap" in err


class TestSettings:
    @pytest.fixture(autouse=True)
    def scripted(self, server):
        for model in ("m1", "m2", "m3"):
            server.script(model, "Yes.")

    def test_seats_come_from_flags_then_the_council_then_the_last_roster(self, server, ask):
        remember(Memory(lineup=Lineup(mode="debate", seats=(Seat("ollama", "m3"),))))
        write_setting("councils/mine.toml", 'seats = ["ollama/m2"]')
        for arguments in ([*seats("m1"), "--council", "mine"], ["--council", "mine"], []):
            assert ask("Why?", *arguments)[0] == 0
        assert [chat.model for chat in server.chats] == ["m1", "m2", "m3"]

    def test_max_tokens_beats_a_saved_seats_own(self, server, ask):
        write_setting("councils/mine.toml", '[[seats]]\nmodel = "ollama/m2"\nmax_tokens = 900')
        ask("Why?", "--council", "mine")
        ask("Why?", "--council", "mine", "--max-tokens", "50")
        assert [chat.body["options"]["num_predict"] for chat in server.chats] == [900, 50]

    def test_a_saved_council_cannot_switch_safe_mode_off(self, ask):
        write_setting("config.toml", "safe = true")
        write_setting("councils/mine.toml", 'safe = false\nseats = ["ollama/m2"]')
        assert "Safe mode" in ask("Why?", "--council", "mine")[2]

    def test_the_last_roster_keeps_its_safe_mode(self, ask):
        remember(Memory(lineup=Lineup(safe=True, seats=(Seat("ollama", "m3"),))))
        assert "Safe mode" in ask("Why?")[2]

    def test_a_session_is_saved_unless_a_flag_or_the_settings_say_not(self, ask):
        _, _, err = ask("Why?", *seats("m1"))
        ask("Why?", "--no-save", *seats("m1"))
        write_setting("config.toml", "save = false")
        ask("Why?", *seats("m1"))
        [saved] = sessions()
        assert f"council --resume {saved.stem}" in err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--rounds", "0"], "--rounds: The number of rounds is 0"),
        (["--max-tokens", "0"], "--max-tokens: "),
        (["--max-cost", "-1"], "--max-cost: "),
        (["--max-cost", ""], "--max-cost: "),
        (["--my-score", "5", "--mode", "panel"], "--my-score belongs to decision mode"),
        (["--rounds", "2", "--option", "A"], "--option belongs to decision mode, but --rounds"),
        (["--option", "A"], "--option: Name exactly two"),
        (["--domain", "fonder"], "--domain: There is no domain named 'fonder'. Did you mean founder?"),
        (["--rubric", ""], "--rubric: "),
        (["--judge", "gpt"], "--judge: The seat 'gpt' names no provider"),
        (["--oracle", "anthropic/x"], "--oracle: No provider is set up for anthropic/x. Set ANTHROPIC_API"),
        (["--resolve-by", "1999-01-01"], "--resolve-by: "),
        (["--council", "nope"], "--council: "),
        (["--attach", "missing.pdf"], "--attach: missing.pdf was not found"),
        (["-m", "olama/x"], "-m: No provider is set up for olama/x. Did you mean ollama?"),
        (["--mode", "debate"], "-m: A debate needs two seats"),
    ],
)
def test_a_bad_flag_is_named_before_any_call(server, ask, arguments, said):
    status, out, err = ask("Why?", *seats("m1"), *arguments)
    assert (status, out, server.chats) == (2, "", [])
    assert said in err


def test_no_seats_and_no_question_each_get_their_remedy(ask):
    status, _, err = ask("Why?")
    assert status == 2 and "-m ollama/" in err
    status, _, err = ask(" \n", *seats("m1"))
    assert status == 2 and "empty" in err


def test_real_ollama_answers(real_ollama, capsys):
    assert main(["ask", "Name a colour.", "--json", "--max-tokens", "12", *seats("smollm2:135m")]) == 0
    assert events_in(capsys.readouterr().out)[-2]["result"]["replies"][0]["text"]
