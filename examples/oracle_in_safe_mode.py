"""An Oracle reviews the verdict. Safe mode replaces a model whose maker must keep the text.

The host here is scripted. For the real one, set ANTHROPIC_API_KEY and leave out `providers`.
"""

import asyncio
from decimal import Decimal
from functools import partial

import council_tui
from council_tui.testing import ScriptedProvider, decision_script

anthropic = ScriptedProvider(
    {"claude-sonnet-4-6": decision_script([72, 76, 80, 84, 88], oracle=45)},
    retention="up-to-30-days",
    price=council_tui.Price(input=Decimal(3), output=Decimal(15)),
)
decide = partial(
    council_tui.deliberate,
    "Rewrite our billing service in Rust?",
    domain="engineer",
    seats=["anthropic/claude-sonnet-4-6"],
    oracle="anthropic/claude-fable-5",
    safe=True,
    providers={"anthropic": anthropic},
)


async def main() -> None:
    try:
        await decide()
    except council_tui.Refused as refusal:
        print(f"Nothing was sent. It may cost up to ${refusal.estimate.worst_case_usd:.2f}.")

    result = await decide(max_cost=1)
    print(f"The council says {result.recommendation}.")
    if oracle := result.oracle:
        print(f"The Oracle, {oracle.model}, says {oracle.recommendation}. {oracle.override_reason or ''}")
        print(f"Downgraded: {oracle.downgraded}. Retention: {oracle.data_retention}.")


asyncio.run(main())
