import pytest

from council_tui.engine.gate import Allowance, Gate, parse_amount
from council_tui.engine.job import Job
from council_tui.engine.modes.debate import one_more_round
from council_tui.settings.config import Config
from council_tui.wiring import close_providers, council_for, providers_for
from tests.driving import SMALL, seat, using
from tests.scripted import Reply

QUESTION = "Postgres or DynamoDB?"
POSTGRES, DYNAMO = "It suits the team.\n\nPosition: Postgres", "It scales.\n\n**Position:** DynamoDB"
BROKEN = Reply(status=400, error="broken")


@pytest.fixture
async def debate(server):
    """Each argument scripts one seat's replies. It gives `done`; `debate.events` has every event."""

    async def run(*scripts, gate=None, provider="ollama", **options):
        for number, replies in enumerate(scripts, 1):
            server.script(f"m{number}", *replies)
        seats = tuple(seat(f"{provider}/m{number}") for number, _ in enumerate(scripts, 1))
        run.council = council_for(providers_for(Config()), gate or Gate())
        run.council.listeners.append(run.events.append)
        return await run.council.ask(Job(question=QUESTION, seats=seats, mode="debate", **options))

    run.events = []
    yield run
    await close_providers(run.council.providers)


def tally(camps):
    return [(camp.position, len(camp.pids)) for camp in camps]


def named(debate, name):
    return [event for event in debate.events if event.event == name]


async def test_it_converges_when_every_pair_agrees(debate):
    result = (await debate([POSTGRES], [POSTGRES], [DYNAMO, POSTGRES])).result
    assert (result.ending, result.round, result.moved, result.dissenters) == ("converged", 2, ("p3",), ())
    assert tally(result.blind_tally) == [("Postgres", 2), ("DynamoDB", 1)]
    assert tally(result.final_tally) == [("Postgres", 3)]
    assert [event.round for event in named(debate, "debate_round_started")] == [1, 2]
    assert [(event.round, event.similarity) for event in named(debate, "debate_converged")] == [(2, 1)]
    assert "Agreement is not correctness" in result.markdown()


async def test_it_stalls_after_a_round_in_which_nobody_moved(debate):
    done = await debate([POSTGRES, "Position: use Postgres"], [POSTGRES], [DYNAMO])
    assert (done.status, done.result.ending, done.result.round) == ("ok", "stalled", 2)
    assert done.result.dissenters == ("p3",)
    assert not named(debate, "debate_converged")


async def test_seats_that_keep_swapping_run_out_of_rounds(debate):
    done = await debate([POSTGRES, DYNAMO, POSTGRES], [DYNAMO, POSTGRES, DYNAMO], rounds=3)
    assert (done.status, done.result.ending, done.result.round) == ("ok", "out_of_rounds", 3)
    assert done.result.dissenters == ("p1", "p2")


async def test_the_cap_ends_it_with_what_there_is(debate, server, monkeypatch):
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_IN", "0")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_OUT", "1000")
    scripts = [[Reply(text, usage=(10, 100))] for text in (POSTGRES, DYNAMO)]
    gate = Gate(allowance=Allowance(parse_amount("0.25")))
    done = await debate(*scripts, gate=gate, provider="compat", max_tokens=100)
    assert (done.status, done.result.ending, len(server.chats)) == ("capped", "capped", 2)
    assert tally(done.result.final_tally) == [("Postgres", 1), ("DynamoDB", 1)]


async def test_the_first_round_is_blind_and_later_rounds_carry_no_names(debate, server):
    await debate([f"As Claude, I think so. {POSTGRES}"], [DYNAMO])
    first, second = server.chats[:2], server.chats[2:]
    assert all("It suits" not in chat.text and "It scales" not in chat.text for chat in first)
    for chat in second:
        assert "It suits" in chat.text
        assert "It scales" in chat.text
        assert not any(name in chat.text for name in ("m1", "m2", "Claude"))
        assert chat.text.startswith(first[0].text[: first[0].text.index(QUESTION) + len(QUESTION)])


async def test_a_dissenters_failure_is_no_consensus(debate):
    result = (await debate([POSTGRES], [POSTGRES], [DYNAMO, BROKEN])).result
    assert (result.ending, result.dissenters, result.attendance) == ("stalled", ("p3",), "2 of 3 answered")


async def test_a_lone_survivor_is_no_consensus(debate):
    done = await debate([POSTGRES], [BROKEN])
    assert (done.status, done.result) == ("failed", None)
    assert "Only m1 answered" in done.message
    result = (await debate([POSTGRES, DYNAMO], [DYNAMO, BROKEN])).result
    assert result.ending == "stalled"
    assert not named(debate, "debate_converged")


async def test_a_seat_that_gave_no_opening_answer_is_not_asked_again(debate, server):
    result = (await debate([POSTGRES], [DYNAMO, POSTGRES], [BROKEN])).result
    assert (result.ending, result.attendance) == ("converged", "2 of 3 answered")
    assert [chat.model for chat in server.chats].count("m3") == 1


@pytest.mark.parametrize(
    "reply", ["Postgres, surely.", "Position: <your position>", "Position: I agree with B"]
)
async def test_one_follow_up_asks_for_a_missing_position(debate, server, reply):
    result = (await debate([reply, "Position: Postgres"], [POSTGRES])).result
    assert (result.ending, result.round, len(server.chats)) == ("converged", 1, 3)


@pytest.mark.parametrize("junk", ["Position: ...", "Position: 1"])
async def test_seats_with_no_position_agree_with_nobody(debate, junk):
    result = (await debate([junk], [junk])).result
    assert (result.ending, result.similarity) == ("stalled", 0)


async def test_the_gauge_moves_as_each_position_lands(debate):
    await debate([POSTGRES], [POSTGRES], [DYNAMO], rounds=1)
    landed = [len(event.result.rounds[0].stands) for event in named(debate, "result_updated")]
    assert landed[:4] == [0, 1, 2, 3]


async def test_one_more_round_with_a_remark_calls_only_that_round(debate, server):
    await debate([POSTGRES], [POSTGRES, DYNAMO])
    job = debate.council.transcript.exchanges[0].job
    result = (await debate.council.ask(one_more_round(job, 1, "We have no DBA."))).result
    assert (result.ending, result.round, len(server.chats)) == ("out_of_rounds", 2, 4)
    assert all("We have no DBA." in chat.text for chat in server.chats[2:])


async def test_a_debate_on_screen_shows_its_gauge_rounds_matrix_and_summary(server):
    server.script("m1", POSTGRES, POSTGRES, POSTGRES, "In sum, Postgres.")
    server.script("m2", DYNAMO, POSTGRES)
    async with using("m1", "m2", mode="debate", size=SMALL) as user:
        await user.ask(QUESTION)
        await user.sees("Round 2/4", "1.00 of 0.618", "Postgres ×2", "converged in round 2", "/more")
        await user.press("escape", "[")
        await user.sees("Round 1/4", "Postgres ×1 · DynamoDB ×1", "It scales.")
        await user.press("d")
        await user.sees("Similarity of each pair in round 1", "Postgres (moved)")
        await user.runs(user.press("escape", "m"))
        await user.sees("Round 3/3")
        await user.press("u")
        await user.runs(user.press("enter"))
        await user.sees("In sum, Postgres.")
    assert len(server.chats) == 7


async def test_a_debate_runs_on_real_ollama(real_ollama):
    async with using("smollm2:135m", "smollm2:135m", mode="debate", rounds=1, max_tokens=24) as user:
        await user.ask(QUESTION)
        assert user.exchange.result.ending in ("converged", "out_of_rounds")
        await user.sees("Round 1/1", "of 0.618")
