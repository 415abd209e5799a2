"""Voices of your own, choosing between two options.

python examples/custom_voices.py [SEAT]...      With no seat, a scripted model plays the voices.
"""

import asyncio
import sys

import council_tui
from council_tui import Voice
from council_tui.testing import ScriptedProvider, decision_script

VOICES = [
    Voice("parent", "Parent", "You put schools and safe streets first, and distrust upheaval."),
    Voice("accountant", "Accountant", "You count every cost, and assume that prices will rise."),
    Voice("explorer", "Explorer", "You think that people regret staying more than leaving."),
]


async def main() -> None:
    script = decision_script({"Parent": 66, "Accountant": 70, "Explorer": 90})
    result = await council_tui.deliberate(
        decision="Where should we live next year?",
        options=["Lisbon", "Leeds"],
        domain="family",
        custom_voices=VOICES,
        seats=sys.argv[1:] or ["demo/model"],
        providers={"demo": ScriptedProvider({"model": script})},
    )
    print(result.markdown())


asyncio.run(main())
