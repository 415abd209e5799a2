"""Turn verdicts into predictions, resolve them, and see whose judgement to trust. Nothing is stored."""

import asyncio
from typing import Literal

import council_tui
from council_tui.testing import ScriptedProvider, decision_script

HISTORY: list[tuple[str, list[int], Literal["yes", "no"]]] = [
    ("Launch a paid plan?", [85, 45, 60, 70, 65], "yes"),
    ("Hire a sales team now?", [70, 10, 35, 15, 20], "no"),
    ("Raise a seed round by June?", [80, 25, 50, 40, 45], "no"),
]


async def main() -> None:
    predictions = []
    for decision, scores, outcome in HISTORY:
        demo = ScriptedProvider({"model": decision_script(scores)})
        result = await council_tui.deliberate(decision, seats=["demo/model"], providers={"demo": demo})
        prediction = council_tui.resolve(council_tui.make_prediction(result, resolve_by="90d"), outcome)
        predictions.append(prediction)
        if briers := council_tui.brier(prediction):
            print(f"{decision} Said {result.mean_score:g}, Brier {briers.council:.4f}")

    audit = council_tui.audit(predictions)
    for name, score in {"council": audit.council, **audit.voices}.items():
        print(f"{name:28} {score.brier:.4f}  edge {score.edge_vs_random:+.4f}  n={score.n}")


asyncio.run(main())
