"""A founder's decision, judged by five biased voices.

python examples/founder_decision.py [SEAT]...      With no seat, a scripted model plays the voices.
"""

import asyncio
import sys

import council_tui
from council_tui.testing import ScriptedProvider, decision_script


async def main() -> None:
    result = await council_tui.deliberate(
        decision="Quit my job to run my invoicing app full time?",
        context="It makes $3K a month and grows 8% a month. I have $30K saved.",
        claim="The app pays my present salary within 18 months.",
        domain="founder",
        seats=sys.argv[1:] or ["demo/model"],
        providers={"demo": ScriptedProvider({"model": decision_script([72, 38, 55, 46, 64])})},
    )
    print(f"{result.headline}, with agreement {result.agreement_score:.2f}: {result.claim}")
    for voice in result.voices:
        print(f"{voice.score:5} {voice.voice_display}: {voice.verdict}")
    print(result.consensus)


asyncio.run(main())
