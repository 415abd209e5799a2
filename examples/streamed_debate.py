"""A debate, followed event by event.

python examples/streamed_debate.py [SEAT SEAT...]      With no seats, scripted models debate.
"""

import asyncio
import sys

import council_tui
from council_tui import events
from council_tui.testing import ScriptedProvider

SCRIPTS = {
    "careful": "The team knows SQL.\n\nPosition: Use Postgres",
    "bold": [
        "It scales by itself.\n\nPosition: Use DynamoDB",
        "Skills matter more.\n\nPosition: Use Postgres",
    ],
}


async def main() -> None:
    names = {}
    async for event in council_tui.ask(
        "Postgres or DynamoDB for the orders service?",
        mode="debate",
        seats=sys.argv[1:] or ["demo/careful", "demo/bold"],
        providers={"demo": ScriptedProvider(SCRIPTS)},
    ):
        match event:
            case events.CouncilStarted():
                names = {who.pid: who.name for who in event.participants}
            case events.DebateRoundStarted():
                print(f"Round {event.round}")
            case events.TurnDone():
                print(f"  {names[event.pid]}: {event.text.splitlines()[-1]}")
            case events.TurnFailed():
                print(f"  {names[event.pid]} failed. {event.message}")
            case events.Done():
                print(event.result.headline if event.result else event.message)


asyncio.run(main())
