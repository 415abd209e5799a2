"""What a plan may cost, worked out before anything is sent."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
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
"""The hints and notes around a task, the default system message, and a chat template."""
_MOST_TAG_BYTES = 150
"""What stands around a quoted reply, less its label."""
_MOST_BYTES_A_LIKELY_TOKEN = 5
_BYTES_A_QUOTED_TOKEN = 6
"""Few replies run to more. Those that do are shortened, unless earlier calls have left money for them."""
_LEAST_BYTES_A_QUOTED_TOKEN = 3
"""Under a tight cap, a closing call is sure to read this much: about the length that seats are told."""


class Pricing:
    """The money of one run. A worst case counts a token for every byte, which no tokenizer exceeds."""

    def __init__(self, briefing: Briefing, calls: Sequence[Call], longest_reply_bytes: int = 0) -> None:
        """`calls` are those that may yet be made. The replies that are there already may be quoted."""
        self._briefing, self._calls, self._longest_reply_bytes = briefing, calls, longest_reply_bytes
        self._question_bytes = most_tokens(briefing.question)
        self._label_bytes = max(most_tokens(speaker.who.name) for speaker in briefing.speakers.values())
        self._planned = _by_step(briefing.plan)
        self.called = {pid for call in calls for pid in (call.pid, *call.stand_ins)}

    def estimate(self, quorum: int) -> Estimate:
        speakers = [speaker for pid, speaker in self._briefing.speakers.items() if pid in self.called]
        retention = {
            each.who.host: kept
            for kept in RETENTION_WORDS
            for each in speakers
            if each.who.data_retention == kept
        }
        steps = [(self._worst_by_pid(calls), len(calls)) for calls in _by_step(self._calls).values()]
        known = all(speaker.who.price for speaker in speakers)
        return Estimate(
            seats=tuple(
                self._seat(speaker, [worst for worst, _ in steps])
                for speaker in speakers
                if speaker.who.metered
            ),
            worst_case_usd=total(_dearest(worst.values(), count) for worst, count in steps)
            if known
            else None,
            likely_usd=total(map(self._likely, self._calls)) if known else None,
            least_cap_usd=self._least_cap(quorum) if known else None,
            hosts=tuple(reversed(retention)),
            retention=retention,
            files=tuple(document.summary for document in self._briefing.job.documents),
        )

    def closing_money(self) -> dict[str, Decimal]:
        """What to set aside for each closing phase."""
        aside: dict[str, Decimal] = {}
        for (phase, _), calls in _by_step(call for call in self._calls if call.closing).items():
            worst = self._worst_by_pid(calls, tight=True).values()
            aside[phase] = aside.get(phase, 0) + _dearest(worst, sum(call.likely for call in calls))
        return aside

    def most_task_bytes(self, call: Call, tight: bool = False) -> int:
        """How long a task was priced, in the worst case or, if `tight`, in what is set aside for it."""
        planned = self._planned.get((call.phase, call.round), [call])
        own = next((each for each in planned if each.pid == call.pid), planned[0])
        return self._task_bytes(own, tight and own.closing)

    def _least_cap(self, quorum: int) -> Decimal:
        """Calls reserve their money in the order of the plan, so the first few are sure to be made."""
        opening = _by_step(call for call in self._calls if call.likely and not call.closing)
        first = next(iter(opening.values()), [])[:quorum]
        return sum([*map(self._worst, first), *self.closing_money().values()], Decimal(0))

    def _seat(self, speaker: Speaker, worst_by_step: Iterable[dict[str, Decimal]]) -> MeteredSeat:
        who = speaker.who
        likely = total(self._likely(call) for call in self._calls if call.pid == who.pid)
        worst = total(step[who.pid] for step in worst_by_step if who.pid in step)
        costs = (likely, worst) if who.price else (None, None)
        return MeteredSeat(who.name, who.provider, who.model, who.host, who.data_retention, who.price, *costs)

    def _worst_by_pid(self, calls: Iterable[Call], tight: bool = False) -> dict[str, Decimal]:
        return {
            pid: self._worst(replace(call, pid=pid), tight)
            for call in calls
            for pid in (call.pid, *call.stand_ins)
        }

    def _likely(self, call: Call) -> Decimal:
        briefing, speaker = self._briefing, self._briefing.speakers[call.pid]
        if not (call.likely and speaker.who.price and speaker.who.metered):
            return Decimal(0)
        prompt = briefing.question_tokens + _LIKELY_FRAME_TOKENS
        prompt += likely_tokens(call.task + speaker.seat.persona + speaker.seat.system)
        prompt += call.reads * _likely_answer(call.reads_limit, briefing.limits.longest)
        if not call.bare:
            prompt += briefing.history.tokens + sum(document.tokens for document in briefing.job.documents)
            prompt += self._pdf_pages(speaker) * sizes.LIKELY_PDF_PAGE_TOKENS // 2
        output = _likely_answer(call.limit, briefing.limits.answer(call))
        output = min(output + speaker.reasons * _LIKELY_REASONING_TOKENS, briefing.limits.output(call))
        return speaker.who.price.cost(Usage(min(prompt, speaker.capacity), output))

    def _worst(self, call: Call, tight: bool = False) -> Decimal:
        briefing, speaker = self._briefing, self._briefing.speakers[call.pid]
        if not (speaker.who.price and speaker.who.metered):
            return Decimal(0)
        prompt = self._question_bytes + self._task_bytes(call, tight) + _MOST_FRAME_BYTES
        prompt += most_tokens(speaker.seat.persona + speaker.seat.system)
        if not call.bare:
            prompt += briefing.most_shared_tokens + self._pdf_pages(speaker) * sizes.MOST_PDF_PAGE_TOKENS
        prompt = min(prompt, speaker.capacity * _MOST_BYTES_A_LIKELY_TOKEN)
        return speaker.worst_case(
            prompt + sizes.most_schema_tokens(call.schema), briefing.limits.output(call)
        )

    def _task_bytes(self, call: Call, tight: bool) -> int:
        tokens = call.reads_limit or self._briefing.limits.longest
        reply = max(tokens * _BYTES_A_QUOTED_TOKEN, self._longest_reply_bytes)
        reply = tokens * _LEAST_BYTES_A_QUOTED_TOKEN if tight else reply
        return most_tokens(call.task) + call.reads * (reply + _MOST_TAG_BYTES + self._label_bytes)

    def _pdf_pages(self, speaker: Speaker) -> int:
        job = self._briefing.job
        sent = job.send_pdf and speaker.info.takes_pdf
        return sum(len(document.pages) for document in job.documents if sent and document.pdf)


def _by_step(calls: Iterable[Call]) -> dict[tuple[str, int], list[Call]]:
    steps: dict[tuple[str, int], list[Call]] = {}
    for call in calls:
        steps.setdefault((call.phase, call.round), []).append(call)
    return steps


def _dearest(costs: Iterable[Decimal], count: int) -> Decimal:
    """A seat makes one call at most in each phase of a round, so the dearest seats bound them all."""
    return sum(sorted(costs, reverse=True)[:count], Decimal(0))


def _likely_answer(own_limit: int | None, limit: int) -> int:
    # A reply whose length is known is given a limit far above it.
    return min(_LIKELY_ANSWER_TOKENS, own_limit // 3 if own_limit else limit * 2 // 3)
