"""How often a model reaches a verdict: python benchmarks/decision.py SEAT [RUNS]"""

import asyncio
import sys
from collections import Counter
from itertools import cycle, islice

from council_tui.engine.gate import Gate
from council_tui.engine.seats import Seat
from council_tui.settings.config import Config
from council_tui.settings.lineup import Lineup
from council_tui.wiring import close_providers, council_for, providers_for

DECISIONS = [
    ("founder", "Quit my job to run my invoicing app full time?", "It makes $3K a month. I have $30K saved."),
    ("engineer", "Postgres or DynamoDB for the new orders service?", "The team of four knows only SQL."),
    ("investor", "Put half of my savings into one biotech share?", "Its only drug failed a trial in May."),
    ("career", "Should I accept the offer to manage my team?", ""),
    ("product", "Add a dark theme to our note-taking app?", "It is the request with the most votes."),
    ("quant", "Trade our new momentum signal with real money?", "The best of 400 backtests has Sharpe 3."),
]


async def main(address: str, runs: int) -> None:
    providers, counts = providers_for(Config()), Counter[str]()
    for domain, decision, context in islice(cycle(DECISIONS), runs):
        council = council_for(providers, Gate())
        lineup = Lineup(mode="decision", domain=domain, seats=(Seat.parse(address),))
        done = await council.ask(lineup.job(decision, context=context))
        [exchange] = council.transcript.exchanges
        result = exchange.result
        counts.update(
            verdicts=done.status == "ok",
            voices=result.asked,
            usable=result.answered,
            inconsistent=len(result.voices) - result.answered,
            absent=len(result.absent),
            repairs=sum(key.phase == "voice_repair" for key in exchange.turns),
        )
        scores = " ".join(f"{voice.score}{'!' * voice.inconsistent}" for voice in result.voices)
        reasons = {absent.reason for absent in result.absent}
        print(f"{domain:9} {result.headline:10} {done.seconds:4.0f} s  {scores}", *reasons, flush=True)
    await close_providers(providers)
    print(f"{address}, {runs} runs:", ", ".join(f"{count} {name}" for name, count in counts.items()))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else len(DECISIONS)))
