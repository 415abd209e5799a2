"""What holds for any roster, mode, failure and cancellation."""

import asyncio
import random
from collections import Counter
from decimal import Decimal

import pytest

from council_tui.engine import events as ev
from council_tui.engine.gate import Allowance, Approval
from council_tui.engine.modes import MODES
from tests.engine.chance import Host, random_job, seeds, text
from tests.engine.table import Table
from tests.setting_up import until


def mode_for(seed):
    return list(MODES)[seed % len(MODES)]


def remember(table, rng):
    table.council.preamble = [("Earlier?", text(rng, 3000)) for _ in range(rng.choice([0, 0, 2, 20]))]


def assert_orderly(table):
    speaking = {}
    for event in table.events:
        if isinstance(event, ev.TurnStarted):
            assert event.pid not in speaking
            speaking[event.pid] = (event.phase, event.round)
        elif isinstance(event, ev.TurnEnding):
            assert speaking.pop(event.pid) == (event.phase, event.round)
        elif isinstance(event, ev.Token | ev.Reasoning | ev.TurnStatus):
            assert event.pid in speaking
    assert not speaking
    assert set(Counter((each.pid, each.phase, each.round) for each in table.endings).values()) <= {1}
    assert table.heard(ev.Done) == [table.events[-1]]
    assert not [each for each in table.heard(ev.TurnFailed) if "provider broke" in each.message]


def meddle(table, rng):
    """Stop the run, or a seat, at a random event or just after it. Gives what undoes this."""
    council, moment, timers = table.council, rng.choice([rng.randint(1, 8), rng.randint(1, 60), -1]), []

    def listen(event):
        action = None
        if len(table.events) == moment:
            action = council.cancel
        elif hasattr(event, "pid") and rng.random() < 0.02:
            action = lambda: council.stop_seat(event.pid)  # noqa: E731
        if action and (delay := rng.choice([None, 0, 0.002, 0.02])) is not None:
            timers.append(asyncio.get_running_loop().call_later(delay, action))
        elif action:
            action()

    def undo():
        council.listeners.remove(listen)
        for timer in timers:
            timer.cancel()

    council.listeners.append(listen)
    return undo


@pytest.mark.parametrize("seed", [*seeds(25), 255])
async def test_a_run_approved_once_is_never_capped_and_never_passes_its_worst_case(table, server, seed):
    rng = random.Random(seed)
    host = Host(server, seed, fault_rate=0)
    remember(table, rng)
    asked, forget = random_job(rng, mode_for(seed)), []
    for _ in range(2):
        table.estimates.clear()
        host.bills.clear()
        done = await table.run(asked, forget)

        worst = table.estimates[0].worst_case_usd if table.estimates else 0
        assert [each.message for each in table.heard(ev.TurnFailed) if each.state == "capped"] == []
        assert max(host.billed, done.cost_usd) <= worst
        assert_orderly(table)
        asked, forget = table.exchange.job, [rng.choice(list(table.exchange.turns))]


@pytest.mark.parametrize("seed", seeds(25))
async def test_no_failure_or_cancellation_takes_spending_past_the_cap_or_leaves_anything_behind(server, seed):
    rng, tasks = random.Random(seed), asyncio.all_tasks()
    host = Host(server, seed, fault_rate=rng.choice([0, 0.1, 0.4]))
    async with Table(server, timeout=0.25) as table:
        remember(table, rng)
        asked, forget = random_job(rng, mode_for(seed)), []
        table.approval = Approval("cancel")
        await table.run(asked)
        least, worst = next(((e.least_cap_usd, e.worst_case_usd) for e in table.estimates), (0, 0))
        cap = rng.choice([least, least * Decimal("1.3"), (least + worst) / Decimal(2), worst])
        table.council.gate.allowance = Allowance(Decimal(cap))
        charged = 0

        for _ in range(2):
            undo = meddle(table, rng)
            async with asyncio.timeout(60):
                done = await table.run(asked, forget)
            undo()
            charged += done.cost_usd
            assert_orderly(table)
            await until(lambda: server.open_streams == 0)
            assert max(host.billed, charged) <= cap
            if exchange := table.council.transcript.by_job_id.get(asked.id):
                asked, forget = exchange.job, exchange.obstacles
    assert asyncio.all_tasks() == tasks
