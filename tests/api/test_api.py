import asyncio
import pickle
import subprocess
import sys
from decimal import Decimal

import pytest

import council_tui
from council_tui import ModelInfo, NoResult, Price, ProviderError, Refused, Seat, UsageError, ask, deliberate
from council_tui.common.paths import data_dir
from council_tui.testing import ScriptedProvider, decision_script
from tests.scripted import Reply
from tests.setting_up import write_setting

PUBLIC = """
    Asking Audit ConductorResult CouncilError DebateResult DecisionResult Delta Domain Estimate Finish
    ModelInfo NoResult PanelResult Prediction PredictionLog Price Provider ProviderError Refused Request
    Retention RoundtableResult Seat StorageError Usage UsageError Voice
    ask audit brier deliberate events make_prediction resolve similarity
"""
PRICE = Price(Decimal(1), Decimal(2))


def seated(script="Yes.", **facts):
    provider = ScriptedProvider({"m": script}, **facts)
    return provider, {"seats": ["own/m"], "providers": {"own": provider}}


def test_the_public_names_are_these():
    assert sorted(council_tui.__all__) == PUBLIC.split()
    assert all(getattr(council_tui, name) for name in council_tui.__all__)
    assert not hasattr(council_tui, "nothing")


def test_importing_loads_almost_nothing_and_using_loads_no_textual():
    code = """
import sys, council_tui
assert not {"council_tui.engine", "asyncio"} & set(sys.modules)
from council_tui import *
assert not {"textual", "httpx", "pydantic"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


async def test_deliberate_gives_a_typed_result_and_writes_nothing(tmp_path):
    provider, council = seated(decision_script([4, 6, 8, 10, 12]))
    result = await deliberate(decision="Quit?", context="No savings.", domain="career", **council)
    assert isinstance(result, council_tui.DecisionResult)
    assert (result.recommendation, result.domain, round(result.agreement_score, 2)) == (
        "kill",
        "career",
        0.94,
    )
    assert "No savings." in provider.requests[0].prompt
    assert list(tmp_path.iterdir()) == []
    resolved = council_tui.resolve(council_tui.make_prediction(result), "no")
    assert council_tui.brier(resolved).council == council_tui.audit([resolved]).council.brier == 0.0064


async def test_save_keeps_the_session_and_the_prediction():
    result = await deliberate("Quit?", save=True, **seated(decision_script([50] * 5))[1])
    [logged] = council_tui.PredictionLog().load().records
    assert logged.prediction_id == result.prediction_id
    assert (data_dir() / "sessions" / f"{logged.session_id}.jsonl").exists()


async def test_custom_voices_imply_a_decision_and_take_their_domains_name():
    voices = [{"slug": name, "display": name.title(), "role_brief": "Be wary."} for name in ("a", "b")]
    voices.append(council_tui.Voice("c", "C", "Be bold."))
    _, council = seated(decision_script({"C": 90, "A": 70, "B": 80}))
    result = await ask("Move?", custom_voices=voices, domain="family", **council)
    assert result.domain == "family"
    assert [(each.voice, each.score) for each in result.voices] == [("a", 70), ("b", 80), ("c", 90)]


async def test_safe_mode_in_the_settings_holds_and_replaces_the_oracle():
    write_setting("config.toml", "safe = true")
    script = decision_script([80] * 5, oracle=20)
    host = ScriptedProvider({"m": script, "claude-sonnet-4-6": script}, retention="up-to-30-days")
    result = await deliberate(
        "Quit?", seats=["h/m"], oracle="h/claude-fable-5", providers={"h": host}, approve=True, safe=False
    )
    assert (result.oracle.downgraded, result.oracle.recommendation) == (True, "kill")
    assert "claude-fable-5" not in {request.seat.model for request in host.requests}


def test_ask_is_a_coroutine_for_asyncio_run_and_carries_history(server):
    server.script("m1", "Blue.")
    result = asyncio.run(ask("Another?", seats=[Seat("ollama", "m1")], history=[("A colour?", "Mauve.")]))
    assert result.replies[0].text == "Blue."
    assert "Mauve." in server.chats[0].text


async def test_attachments_are_paths_or_bytes(tmp_path):
    (path := tmp_path / "a.txt").write_text("Apples.")
    provider, council = seated()
    await ask("What?", attach=[path, ("b.txt", b"Bananas.")], **council)
    assert "Apples." in provider.requests[0].prompt and "Bananas." in provider.requests[0].prompt


async def test_none_is_an_option_left_out():
    result = await ask("Why?", attach=None, history=None, options=None, **seated()[1])
    assert result.replies[0].text == "Yes."


async def test_no_result_gives_every_seats_cause():
    own = ScriptedProvider({"a": ProviderError("The GPU is asleep."), "b": ProviderError("No disk.")})
    with pytest.raises(NoResult, match=r"^No seat answered\. The GPU is asleep\. No disk\.$"):
        await ask("Why?", seats=["own/a", "own/b"], providers={"own": own})


async def test_no_result_is_raised_with_its_cause():
    with pytest.raises(NoResult, match="The GPU is asleep"):
        await ask("Why?", **seated(ProviderError("The GPU is asleep."))[1])


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"seats": "own/m"}, "seats: Give a list"),
        ({"seats": []}, "seats is missing"),
        ({"seats": [7]}, "seats: "),
        ({"mode": "debat"}, "mode: There is no mode 'debat'"),
        ({"rounds": "3"}, "rounds: Give a whole number"),
        ({"review": "all"}, "review: "),
        ({"options": "AB"}, "options: Give a list"),
        ({"attach": "a.pdf"}, "attach: Give a list"),
        ({"attach": [("a.txt", "not bytes")]}, r"attach: Give a list of paths, URLs or \(name, bytes\)"),
        ({"history": [{"role": "user", "content": "Hi"}]}, r"history: Give a list of \(question, answer\)"),
        ({"history": ("Hi", "Ho")}, "history: Give a list"),
        ({"oracle": True}, 'oracle: Give "provider/model"'),
        ({"rubric": 3}, "rubric: Give its name"),
        ({"max_cost": float("nan")}, "max_cost: "),
        ({"custom_voices": [{"slug": "a"}]}, r"custom_voices: voices\[1\].display is missing"),
        ({"providers": {"own": object()}}, "needs the methods"),
    ],
)
async def test_a_bad_option_is_named(options, said):
    with pytest.raises(UsageError, match=said):
        await ask("Why?", **seated()[1] | options)


class TestStreams:
    @pytest.fixture
    def endless(self):
        return seated("word " * 100_000, delay=0.001)

    async def stopped(self, is_open):
        async with asyncio.timeout(10):
            while is_open():
                await asyncio.sleep(0.01)

    async def test_a_slow_reader_gets_every_word_in_a_few_events(self):
        text = " ".join(map(str, range(3000)))
        provider, council = seated(text)
        events = []
        async for event in ask("Count.", **council):
            events.append(event)
            await self.stopped(lambda: provider.open_streams or not provider.requests)
        tokens = [each.text for each in events if each.event == "token"]
        assert "".join(tokens) == text and len(tokens) <= 2
        assert events[-1].status == "ok"

    async def test_break_hangs_up_on_the_host(self, server):
        server.script("m1", Reply("More. ", endless="text", delay=0.01))
        async for event in ask("Why?", seats=["ollama/m1"]):
            if event.event == "token":
                assert server.open_streams == 1
                break
        await self.stopped(lambda: server.open_streams)

    async def test_the_calls_have_stopped_when_async_with_ends(self, endless):
        provider, council = endless
        async with ask("Why?", **council) as events:
            while (await anext(events)).event != "token":
                pass
            assert provider.open_streams == 1
        assert provider.open_streams == 0
        assert asyncio.all_tasks() == {asyncio.current_task()}

    async def test_a_timeout_stops_the_calls(self, endless):
        provider, council = endless
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(ask("Why?", **council), 0.5)
        assert provider.requests and provider.open_streams == 0

    async def test_a_run_cannot_be_paid_for_twice(self):
        await (run := ask("Why?", **seated()[1]))
        with pytest.raises(UsageError, match="already started"):
            aiter(run)


class TestMoney:
    @pytest.mark.parametrize(
        "options",
        [
            {},
            {"approve": "no"},
            {"approve": False, "max_cost": 5},
            {"approve": lambda _: False, "max_cost": 5},
        ],
    )
    async def test_an_unapproved_seat_raises_with_the_estimate(self, options):
        provider, council = seated(price=PRICE)
        with pytest.raises(Refused) as raised:
            await ask("Why?", **council, **options)
        assert raised.value.estimate.worst_case_usd > 0 and provider.requests == []

    async def test_a_stream_raises_too(self):
        with pytest.raises(Refused, match="max_cost"):
            await anext(aiter(ask("Why?", **seated(price=PRICE)[1])))

    async def test_a_cap_or_an_approval_runs_it(self):
        async def if_cheap(estimate):
            return estimate.worst_case_usd < 1

        for options in ({"max_cost": 0.5}, {"approve": True}, {"approve": if_cheap}):
            assert (await ask("Why?", **seated(price=PRICE)[1], **options)).answered == 1

    @pytest.mark.parametrize("facts", [{"price": PRICE}, {"retention": "zero"}])
    async def test_a_cap_that_cannot_be_kept_stops_even_an_approved_run(self, facts):
        provider, council = seated(**facts)
        with pytest.raises(Refused) as raised:
            await ask("Why?", approve=True, max_cost="0.000001", **council)
        assert (raised.value.status, provider.requests) == ("capped", [])
        copied = pickle.loads(pickle.dumps(raised.value))
        assert (str(copied), copied.estimate) == (str(raised.value), raised.value.estimate)


async def test_an_own_provider_can_state_a_models_price_and_usage():
    class Lab:
        retention = "zero"

        async def models(self):
            return [ModelInfo("big", price=PRICE)]

        async def stream(self, request):
            yield council_tui.Delta(reasoning="Hm.")
            yield "Yes."
            yield council_tui.Finish(usage=council_tui.Usage(1000, 500))

    run = ask("Why?", seats=["lab/big"], providers={"lab": Lab()}, max_cost=1)
    events = {each.event: each async for each in run}
    [who] = events["council_started"].participants
    assert (who.host, who.data_retention) == ("lab", "zero")
    assert (events["reasoning"].text, events["done"].cost_usd) == ("Hm.", Decimal("0.002"))
