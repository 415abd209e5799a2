"""Turning a call into a request that fits its model. History gives way, then documents, then the reply."""

import sys
from collections import Counter
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from council_tui.common.errors import CouncilError
from council_tui.common.text import counted
from council_tui.common.tokens import likely_tokens, most_tokens
from council_tui.documents.choosing import CITING, Excerpt, excerpt
from council_tui.documents.document import Document
from council_tui.engine.history import History
from council_tui.engine.job import Job
from council_tui.engine.mode import Call
from council_tui.engine.prompts import paragraphs, prompt
from council_tui.engine.provider import Pdf, Request
from council_tui.engine.seating import Speaker
from council_tui.engine.sizes import LIKELY_PDF_PAGE_TOKENS, TEMPLATE_TOKENS

DEFAULT_REPLY_TOKENS = 2_048
LEAST_REPLY_TOKENS = 256
REASONING_TOKENS = 4_096
_LEAST_DOCUMENT_TOKENS = 300
_NOTE_TOKENS = 60
_WORDS_A_TOKEN = 0.55
_QUOTED_TOKENS_A_TOKEN = 1.25
"""Our count of a reply runs higher than that of the model which wrote it."""
_LARGEST_WINDOW_FOR_HISTORY = 32_768
"""Past this, old exchanges are not worth the memory that a larger context takes on the user's machine."""


class DoesNotFit(CouncilError):
    """Not even the question and the current round fit the model."""


@dataclass(frozen=True)
class Fitted:
    request: Request
    notices: tuple[str, ...]


@dataclass
class Briefing:
    """All that the calls of one run have in common."""

    job: Job
    question: str
    history: History
    speakers: Mapping[str, Speaker]
    plan: Sequence[Call]
    windows: MutableMapping[str, int]
    """The context size in use for each model. It lasts for the session, since a change reloads the model."""

    def __post_init__(self) -> None:
        self._excerpt = cache(self._choose_pages)
        self._calls_to = Counter(self.speakers[call.pid].seat.address for call in self.plan if call.likely)
        self.reply_limit = self.job.reply_limit or self._limit_for_smallest_reader()

    @cached_property
    def most_shared_tokens(self) -> int:
        """A ceiling on the documents and the history, whichever parts of them a call is sent."""
        everything = self._excerpt(self.job.documents, sys.maxsize)[0].text if self.job.documents else ""
        return most_tokens(paragraphs(everything, *self.history.blocks))

    def limit(self, call: Call) -> int:
        """The most tokens that the call may write, its reasoning included."""
        speaker = self.speakers[call.pid]
        wanted = self.answer_limit(call) + (REASONING_TOKENS if speaker.reasons else 0)
        chosen = speaker.seat.max_tokens or self.job.max_tokens
        return min(wanted, chosen or wanted, speaker.info.most_output or wanted)

    def answer_limit(self, call: Call) -> int:
        own = self.speakers[call.pid].seat.max_tokens
        lowered = self.reply_limit < (self.job.max_tokens or DEFAULT_REPLY_TOKENS)
        return call.limit or (own if own and not lowered else self.reply_limit)

    def fit(self, call: Call, share: float = 1) -> Fitted:
        """The request for a call, using only a `share` of the context when our count has proved too low."""
        speaker, limit = self.speakers[call.pid], self.limit(call)
        name, capacity = speaker.who.name, int(speaker.capacity * share)
        own = self._own_text(call, limit)
        used = self._fixed_tokens(speaker, own)
        blocks, notices = [], []

        pdfs = () if call.bare else self._pdfs(speaker, capacity - used - limit)
        used += sum(len(pdf.pages) for pdf in pdfs) * LIKELY_PDF_PAGE_TOKENS
        documents = () if call.bare else tuple(each for each in self.job.documents if each not in pdfs)
        if documents:
            # Coarse steps give every seat and round the same pages, and so the same cached prefix.
            room, step = capacity - used - limit, max(capacity // 16, 1)
            chosen, tokens = self._excerpt(documents, max(room - room % step, _LEAST_DOCUMENT_TOKENS))
            blocks.append(chosen.text)
            notices += [f"Too long for {name}. {sentence}" for sentence in chosen.left_out]
            used += tokens

        if self.history.blocks and not call.bare:
            most = capacity
            if window := self._window(speaker):
                most = min(capacity, max(window, _LARGEST_WINDOW_FOR_HISTORY))
            dropped = self.history.left_out(0 if notices else most - used - limit, most // 3)
            blocks += (kept := self.history.without_oldest(dropped))
            used += sum(map(likely_tokens, kept))
            if dropped:
                notices.append(f"{name} has no room for the oldest {counted(dropped, 'exchange')}.")

        if (room := capacity - used) < limit:
            if room < min(limit, LEAST_REPLY_TOKENS):
                raise DoesNotFit(
                    f"The prompt is about {used:,} tokens, and {name} holds {capacity:,} with its reply. "
                    "Shorten the question, attach the long part as a file, or give the seat a larger context."
                )
            limit, own = room, self._own_text(call, room)
            notices.append(f"{name} has room for a reply of only {limit:,} tokens.")

        request = Request(
            speaker.seat,
            _system(speaker),
            (*blocks, self.question),
            own,
            limit,
            context=self._grow_window(speaker, int((used + limit) / share)),
            schema=call.schema,
            pdfs=tuple(Pdf(each.name, each.pdf or b"", len(each.pages)) for each in pdfs),
            cache=self._calls_to[speaker.seat.address] > 1 and not call.bare,
            zero_retention=speaker.zero_retention,
        )
        return Fitted(request, tuple(notices))

    def _own_text(self, call: Call, limit: int) -> str:
        persona = "" if call.neutral else self.speakers[call.pid].seat.persona
        hints = []
        if not (call.schema or call.limit):
            words = int(min(limit, self.answer_limit(call)) * _WORDS_A_TOKEN)
            hints = [
                CITING if self.job.documents and not call.bare else "",
                prompt("shared.length", words=max(words - words % 10, 10)),
            ]
        return paragraphs(call.task, *hints, persona and prompt("shared.persona", persona=persona))

    def _fixed_tokens(self, speaker: Speaker, own: str) -> int:
        return likely_tokens(_system(speaker) + self.question + own) + TEMPLATE_TOKENS + _NOTE_TOKENS

    def _pdfs(self, speaker: Speaker, room: int) -> tuple[Document, ...]:
        """The documents that go as PDFs: all of them, or none if they would not fit."""
        if not (self.job.send_pdf and speaker.info.takes_pdf):
            return ()
        pdfs = tuple(document for document in self.job.documents if document.pdf)
        if sum(len(pdf.pages) for pdf in pdfs) * LIKELY_PDF_PAGE_TOKENS <= room:
            return pdfs
        if scan := next((pdf for pdf in pdfs if pdf.is_scan), None):
            raise DoesNotFit(f"The scan {scan.name} is too long for {speaker.who.name}. Attach fewer pages.")
        return ()

    def _choose_pages(self, documents: tuple[Document, ...], budget: int) -> tuple[Excerpt, int]:
        chosen = excerpt(documents, self.job.question, budget)
        return chosen, likely_tokens(chosen.text)

    def _window(self, speaker: Speaker) -> int | None:
        """The context size that the next request would ask for, if the caller chooses one at all."""
        if speaker.info.window is None:
            return None
        if speaker.seat.context:
            return speaker.capacity
        return self.windows.get(speaker.model_key, speaker.info.window)

    def _grow_window(self, speaker: Speaker, needed: int) -> int | None:
        window = self._window(speaker)
        if window is None or speaker.seat.context:
            return window
        while window < min(needed, speaker.capacity):
            window = min(window * 2, speaker.capacity)
        self.windows[speaker.model_key] = window
        return window

    def _limit_for_smallest_reader(self) -> int:
        wanted = limit = self.job.max_tokens or DEFAULT_REPLY_TOKENS
        document_tokens = sum(document.tokens for document in self.job.documents)
        for call in self.plan:
            if not call.reads or call.reads_limit:
                continue
            for speaker in (self.speakers[pid] for pid in (call.pid, *call.stand_ins)):
                room = speaker.capacity - self._fixed_tokens(speaker, call.task + speaker.seat.persona)
                room -= 0 if call.bare else min(document_tokens, speaker.capacity // 4)
                room -= min(REASONING_TOKENS, speaker.capacity // 4) if speaker.reasons else 0
                room -= (call.limit or 0) + (call.reads + 1) * _NOTE_TOKENS
                limit = min(limit, int(room / (call.reads * _QUOTED_TOKENS_A_TOKEN + (not call.limit))))
        return max(limit, min(wanted, LEAST_REPLY_TOKENS))


def _system(speaker: Speaker) -> str:
    return speaker.seat.system or prompt("shared.system")
