"""Councils that save, and scripted seats for every mode."""

import json
from contextlib import asynccontextmanager, closing

from council_tui.engine.gate import Allowance, Gate
from council_tui.engine.seats import Seat
from council_tui.sessions.folder import path_of
from council_tui.sessions.log import SessionLog
from council_tui.settings.lineup import Lineup
from tests.decision.scripts import playing
from tests.panel.table import seat_all
from tests.setting_up import making_councils


@asynccontextmanager
async def saving(session=None):
    """A council with every cost approved, and its log. With a `session`, it goes on with that."""
    async with making_councils() as make:
        council = make(Gate(allowance=Allowance(None)), session and session.transcript)
        with closing(SessionLog(council)) as log:
            if session:
                log.go_on_with(session)
            council.listeners.append(log)
            yield council, log


def job(question="Which fruit?", *models, mode="roundtable", **more):
    seats = tuple(Seat.parse(each if "/" in each else f"ollama/{each}") for each in models or ("m1", "m2"))
    return Lineup(mode=mode, seats=seats).job(question, **more)


def script_for(server, mode):
    if mode == "panel":
        seat_all(server)
    elif mode == "decision":
        for model in ("m1", "m2"):
            server.script(model, playing(80, 70, 75, 30, 90))
    else:
        server.script("m1", "Apples keep well.\n\nPosition: apples")
        server.script("m2", "Pears are sweeter.\n\nPosition: pears", "Pears bruise.\n\nPosition: apples")


async def saved(*jobs):
    """The id of a conversation in which these were asked."""
    async with saving() as (council, log):
        for each in jobs:
            await council.ask(each)
        return log.id


def records(session_id):
    return [json.loads(line) for line in path_of(session_id).read_text().splitlines()]


def said(transcript):
    return [[(turn.state, turn.text) for turn in each.turns.values()] for each in transcript.exchanges]
