"""What a plan may cost, worked out before anything is sent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from council_tui.common.tokens import likely_tokens, most_tokens
from council_tui.engine import sizes
from council_tui.engine.briefing import Briefing
from council_tui.engine.events import Estimate, MeteredSeat
from council_tui.engine.mode import Call
from council_tui.engine.prices import Usage
from council_tui.engine.seating import RETENTION_WORDS, Speaker
from council_tui.engine.transcript import total

_LIKELY_ANSWER_TOKENS = 450
_LIKELY_REASONING_TOKENS = 700
_LIKELY_FRAME_TOKENS = 120
_MOST_FRAME_BYTES = 1_000
"""The system message, hints and notes around a task, and the tags around each reply that it quotes."""
_BYTES_A_QUOTED_TOKEN = 6
"""Generous for any language. Should replies exceed it, the ledger still holds the run to its worst case."""


@dataclass(frozen=True)
class PricedCall:
    call: Call
    likely: Decimal | None
    worst: Decimal | None
    """If its own seat makes it."""
    dearest: Decimal | None
    """If the dearest of its stand-ins does."""


def price_calls(briefing: Briefing, calls: Sequence[Call]) -> list[PricedCall]:
    pricing = _Pricing(briefing)
    priced = []
    for call in calls:
        worst = [pricing.worst(replace(call, pid=pid)) for pid in (call.pid, *call.stand_ins)]
        dearest = None if None in worst else max(cost or Decimal(0) for cost in worst)
        priced.append(PricedCall(call, pricing.likely(call), worst[0], dearest))
    return priced


def closing_money(priced: Sequence[PricedCall]) -> dict[str, Decimal]:
    """What to set aside for each closing phase."""
    aside: dict[str, Decimal] = {}
    for each in priced:
        if each.call.closing and each.call.likely:
            aside[each.call.phase] = aside.get(each.call.phase, Decimal(0)) + (each.dearest or 0)
    return aside


def estimate_of(briefing: Briefing, priced: Sequence[PricedCall]) -> Estimate:
    called = {pid for each in priced for pid in (each.call.pid, *each.call.stand_ins)}
    speakers = [speaker for pid, speaker in briefing.speakers.items() if pid in called]
    retention = {
        each.who.host: kept
        for kept in RETENTION_WORDS
        for each in speakers
        if each.who.data_retention == kept
    }
    worst = total(each.dearest for each in priced)
    first = next((each.worst for each in priced if not each.call.closing and each.call.likely), None)
    return Estimate(
        seats=tuple(_seat(speaker, priced) for speaker in speakers if speaker.who.metered),
        worst_case_usd=worst,
        likely_usd=total(each.likely for each in priced),
        least_cap_usd=None if worst is None else sum(closing_money(priced).values(), first or Decimal(0)),
        hosts=tuple(reversed(retention)),
        retention=retention,
        files=tuple(document.summary for document in briefing.job.documents),
    )


def _seat(speaker: Speaker, priced: Sequence[PricedCall]) -> MeteredSeat:
    who = speaker.who
    own = [each for each in priced if each.call.pid == who.pid]
    likely, worst = total(each.likely for each in own), total(each.worst for each in own)
    costs = (likely, worst) if who.price else (None, None)
    return MeteredSeat(who.name, who.provider, who.model, who.host, who.data_retention, who.price, *costs)


class _Pricing:
    def __init__(self, briefing: Briefing) -> None:
        self._briefing = briefing
        self._answer_limit = max(briefing.answer_limit(Call(pid, "")) for pid in briefing.speakers)

    def likely(self, call: Call) -> Decimal | None:
        briefing, speaker = self._briefing, self._briefing.speakers[call.pid]
        if not (call.likely and speaker.who.metered):
            return Decimal(0)
        if speaker.who.price is None:
            return None
        prompt = likely_tokens(briefing.question + call.task + speaker.seat.persona) + _LIKELY_FRAME_TOKENS
        prompt += call.reads * _likely_answer(call.reads_limit or briefing.reply_limit)
        if not call.bare:
            prompt += briefing.history.tokens + sum(document.tokens for document in briefing.job.documents)
            prompt += self._pdf_pages(speaker) * sizes.LIKELY_PDF_PAGE_TOKENS // 2
        output = _likely_answer(briefing.answer_limit(call)) + speaker.reasons * _LIKELY_REASONING_TOKENS
        return speaker.who.price.cost(Usage(min(prompt, speaker.capacity), min(output, briefing.limit(call))))

    def worst(self, call: Call) -> Decimal | None:
        briefing, speaker = self._briefing, self._briefing.speakers[call.pid]
        if not speaker.who.metered:
            return Decimal(0)
        if speaker.who.price is None:
            return None
        prompt = most_tokens(briefing.question + call.task + speaker.seat.persona + speaker.seat.system)
        prompt += sizes.most_schema_tokens(call.schema) + _MOST_FRAME_BYTES
        prompt += call.reads * ((call.reads_limit or self._answer_limit) * _BYTES_A_QUOTED_TOKEN + 100)
        if not call.bare:
            prompt += briefing.most_shared_tokens + self._pdf_pages(speaker) * sizes.MOST_PDF_PAGE_TOKENS
        return speaker.who.price.worst_case(min(prompt, speaker.info.context or prompt), briefing.limit(call))

    def _pdf_pages(self, speaker: Speaker) -> int:
        job = self._briefing.job
        sent = job.send_pdf and speaker.info.takes_pdf
        return sum(len(document.pages) for document in job.documents if sent and document.pdf)


def _likely_answer(limit: int) -> int:
    return min(_LIKELY_ANSWER_TOKENS, limit * 2 // 3)
