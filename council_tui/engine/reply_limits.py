"""How much each call may write."""

from collections.abc import Mapping, Sequence

from council_tui.common.tokens import likely_tokens
from council_tui.engine.job import Job
from council_tui.engine.mode import Call
from council_tui.engine.seating import Speaker
from council_tui.engine.sizes import FRAME_TOKENS, NOTE_TOKENS

DEFAULT_REPLY_TOKENS = 2_048
LEAST_REPLY_TOKENS = 256
REASONING_TOKENS = 4_096
_QUOTED_TOKENS_A_TOKEN = 1.25
"""Our count of a reply runs higher than that of the model which wrote it."""
_QUOTED_TOKENS_A_FOREIGN_TOKEN = 2.5
"""It runs higher still for scripts other than Latin."""


class ReplyLimits:
    def __init__(
        self, job: Job, question_tokens: int, speakers: Mapping[str, Speaker], plan: Sequence[Call]
    ) -> None:
        self._job, self._question_tokens, self._speakers = job, question_tokens, speakers
        self.longest = job.reply_limit or self._for_smallest_reader(plan)
        """The most tokens in any answer that has no limit of its own."""

    def answer(self, call: Call) -> int:
        """The tokens that the call's answer is meant to stay within."""
        speaker = self._speakers[call.pid]
        wanted = call.limit or min(self._wanted(speaker), self.longest)
        return min(wanted, self._chosen(speaker) or wanted, speaker.info.most_output or wanted)

    def output(self, call: Call) -> int:
        """The most tokens that the call may write, its reasoning included."""
        speaker = self._speakers[call.pid]
        limit = self.answer(call) + _reasoning_tokens(speaker)
        if chosen := self._chosen(speaker):
            # A higher limit is the remedy for cut-off JSON and for long reasoning, so it must reach them.
            raised = speaker.capacity // 2 if call.schema or speaker.reasons else 0
            limit = min(max(limit, raised), chosen)
        return min(limit, speaker.info.most_output or limit)

    def _chosen(self, speaker: Speaker) -> int | None:
        return speaker.seat.max_tokens or self._job.max_tokens

    def _wanted(self, speaker: Speaker) -> int:
        # A very small model keeps half of its context for documents and history.
        return self._chosen(speaker) or max(
            min(DEFAULT_REPLY_TOKENS, speaker.capacity // 2), LEAST_REPLY_TOKENS
        )

    def _for_smallest_reader(self, plan: Sequence[Call]) -> int:
        wanted = limit = max(map(self._wanted, self._speakers.values()))
        document_tokens = sum(document.tokens for document in self._job.documents)
        question = self._job.question
        latin = len(question.encode()) < 1.3 * len(question)
        each = _QUOTED_TOKENS_A_TOKEN if latin else _QUOTED_TOKENS_A_FOREIGN_TOKEN
        for call in plan:
            if not call.reads or call.reads_limit:
                continue
            for speaker in (self._speakers[pid] for pid in (call.pid, *call.stand_ins)):
                room = speaker.capacity - self._question_tokens - FRAME_TOKENS - _reasoning_tokens(speaker)
                room -= likely_tokens(speaker.system + call.task + speaker.seat.persona)
                room -= 0 if call.bare else min(document_tokens, speaker.capacity // 4)
                room -= (call.limit or 0) + (call.reads + 1) * NOTE_TOKENS
                limit = min(limit, int(room / (call.reads * each + (not call.limit))))
        return max(limit, min(wanted, LEAST_REPLY_TOKENS))


def _reasoning_tokens(speaker: Speaker) -> int:
    return min(REASONING_TOKENS, speaker.capacity // 4) if speaker.reasons else 0
