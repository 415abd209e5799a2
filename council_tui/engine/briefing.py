"""Turning a call into a request that fits its model. History gives way, then documents, then the reply."""

import asyncio
import sys
from collections import Counter
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import TypeVar

from council_tui.common.errors import CouncilError, UsageError
from council_tui.common.text import counted
from council_tui.common.tokens import likely_tokens, most_tokens
from council_tui.documents.choosing import CITING, Excerpt, excerpt
from council_tui.documents.document import Document
from council_tui.engine import sizes
from council_tui.engine.history import History
from council_tui.engine.job import Job
from council_tui.engine.mode import Call
from council_tui.engine.prompts import paragraphs, prompt
from council_tui.engine.provider import Pdf, Request
from council_tui.engine.reply_limits import LEAST_REPLY_TOKENS, ReplyLimits
from council_tui.engine.seating import Speaker

T = TypeVar("T")

_LEAST_DOCUMENT_TOKENS = 300
_WORDS_A_TOKEN = 0.55
_SHARE_AFTER_OVERFLOW = 0.7
_LARGEST_WINDOW_FOR_HISTORY = 32_768
"""Past this, old exchanges are not worth the memory that a larger context takes on the user's machine."""


class DoesNotFit(CouncilError):
    """Not even the question and the current round fit the model."""


@dataclass(frozen=True)
class Fitted:
    request: Request
    notices: tuple[str, ...]
    tokens: int
    """The prompt and the reply limit, by our count."""
    smallest: bool
    """Whether nothing more can give way."""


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
    capacities: MutableMapping[str, int] = field(default_factory=dict)
    """How many tokens, by our count, to send a model that has refused more."""

    def __post_init__(self) -> None:
        self.question_tokens = likely_tokens(self.question)
        self.document_ids = [document.id for document in self.job.documents]
        self.limits = ReplyLimits(self.job, self.question_tokens, self.speakers, self.plan)
        self.job = replace(self.job, reply_limit=self.limits.longest)
        self._excerpt = cache(self._choose_pages)
        self._calls_to = Counter(self.speakers[call.pid].model_key for call in self.plan if call.likely)
        self._room_for_pages: dict[str, int] = {}
        self._in_turn = asyncio.Lock()

    @cached_property
    def most_shared_tokens(self) -> int:
        """A ceiling on the documents and the history, whichever parts of them a call is sent."""
        everything = self._excerpt(self.job.documents, sys.maxsize)[0].text
        return most_tokens(paragraphs(everything, *self.history.blocks))

    async def off_loop(self, work: Callable[[], T]) -> T:
        """Do what may be slow on long documents. Each piece waits for the last, whose caches it can use."""
        async with self._in_turn:
            return await asyncio.to_thread(work) if self.job.documents else work()

    async def fit_among_others(self, call: Call) -> Fitted:
        """`fit`, with one context size for the calls that start together, so that a model loads once.

        Every call waits alike, so that they reach the ledger in the order in which they began.
        """
        fitted = await self.off_loop(lambda: self.fit(call))
        await asyncio.sleep(0)
        async with self._in_turn:
            window = self._window(self.speakers[call.pid])
        return replace(fitted, request=replace(fitted.request, context=window))

    def fit(self, call: Call) -> Fitted:
        speaker, limit = self.speakers[call.pid], self.limits.output(call)
        # Named by its model, so that what holds for all its seats is said once.
        name, own = speaker.seat.model_label, self._own_text(call, limit)
        used = self.question_tokens + likely_tokens(speaker.system + own) + sizes.FRAME_TOKENS
        documents = () if call.bare else self.job.documents
        least = used + min(limit, LEAST_REPLY_TOKENS) + bool(documents) * _LEAST_DOCUMENT_TOKENS
        # What we have learnt is a guess, so it never refuses a prompt: that is left to the host.
        capacity = min(speaker.capacity, max(self.capacities.get(speaker.model_key, sys.maxsize), least))
        blocks, notices = [], []

        pdfs = self._pdfs(speaker, documents, capacity - used - limit)
        if self.job.send_pdf and speaker.info.takes_pdf and not pdfs:
            notices += [
                f"{name} has no room for {each.name} whole, and gets its text."
                for each in documents
                if each.pdf
            ]
        used += sum(len(pdf.pages) for pdf in pdfs) * sizes.LIKELY_PDF_PAGE_TOKENS
        if documents := tuple(each for each in documents if each not in pdfs):
            # A seat's short follow-up has more room, but other pages would spoil its cached prefix.
            room = min(capacity - used - limit, self._room_for_pages.get(call.pid, capacity))
            self._room_for_pages[call.pid] = room
            chosen, tokens = self._pages_within(documents, room, capacity)
            blocks.append(chosen.text)
            notices += [f"Too long for {name}. {sentence}." for sentence in chosen.left_out]
            used += tokens

        if self.history.blocks and not call.bare:
            most = capacity
            if window := self._grow_window(speaker, used + limit):
                most = min(capacity, max(window, _LARGEST_WINDOW_FOR_HISTORY))
            dropped = self.history.left_out(0 if notices else most - used - limit, most // 3)
            blocks += self.history.without_oldest(dropped)
            used += self.history.tokens_from(dropped)
            if dropped:
                notices.append(f"{name} has no room for the oldest {counted(dropped, 'exchange')}.")

        if (room := capacity - used) < limit:
            if room < min(limit, LEAST_REPLY_TOKENS):
                raise DoesNotFit(_too_long(used, speaker))
            limit, own = room, self._own_text(call, room)
            notices.append(f"{name} has room for a reply of only {limit:,} tokens.")

        request = Request(
            speaker.seat,
            speaker.system,
            (*blocks, self.question),
            own,
            limit,
            context=self._grow_window(speaker, used + limit),
            schema=call.schema,
            pdfs=tuple(Pdf(each.name, each.pdf or b"", len(each.pages)) for each in pdfs),
            cache=self._calls_to[speaker.model_key] > 1 and not call.bare,
            zero_retention=speaker.zero_retention,
        )
        return Fitted(request, tuple(notices), used + limit, smallest=used + limit <= least)

    def check_closing_calls(self) -> None:
        """Refuse a run whose drafts would be paid for, and whose question is too long for its judge."""
        for call in (call for call in self.plan if call.closing):
            speaker = max(
                (self.speakers[pid] for pid in (call.pid, *call.stand_ins)), key=lambda s: s.capacity
            )
            if (used := self.question_tokens + sizes.FRAME_TOKENS) + LEAST_REPLY_TOKENS > speaker.capacity:
                raise UsageError(_too_long(used, speaker))

    def learn_from_overflow(self, speaker: Speaker, refused: Fitted) -> bool:
        """The host counts more tokens than we do, or holds fewer than it says. False if nothing can help."""
        if (window := refused.request.context) and window < speaker.capacity:
            self._grow_window(speaker, window + 1)
            return True
        if refused.smallest:
            return False
        smaller = int(refused.tokens * _SHARE_AFTER_OVERFLOW)
        self.capacities[speaker.model_key] = min(smaller, self.capacities.get(speaker.model_key, smaller))
        return True

    def _own_text(self, call: Call, limit: int) -> str:
        persona = "" if call.neutral else self.speakers[call.pid].seat.persona
        hints = []
        if not (call.schema or call.limit):
            words = int(min(limit, self.limits.answer(call)) * _WORDS_A_TOKEN)
            hints = [
                CITING if self.job.documents and not call.bare else "",
                prompt("shared.length", words=max(words - words % 10, 10)),
            ]
        return paragraphs(call.task, *hints, persona and prompt("shared.persona", persona=persona))

    def _pdfs(self, speaker: Speaker, documents: Sequence[Document], room: int) -> tuple[Document, ...]:
        """The documents that go as PDFs: all of them, or none if they would not fit."""
        if not (self.job.send_pdf and speaker.info.takes_pdf):
            return ()
        pdfs = tuple(document for document in documents if document.pdf)
        if sum(len(pdf.pages) for pdf in pdfs) * sizes.LIKELY_PDF_PAGE_TOKENS <= room:
            return pdfs
        if scan := next((pdf for pdf in pdfs if pdf.is_scan), None):
            raise DoesNotFit(f"The scan {scan.name} is too long for {speaker.who.name}. Attach fewer pages.")
        return ()

    def _pages_within(self, documents: tuple[Document, ...], room: int, capacity: int) -> tuple[Excerpt, int]:
        if sum(document.tokens for document in documents) <= room:
            whole, tokens = self._excerpt(documents, sys.maxsize)
            if tokens <= room:
                return whole, tokens
        # Coarse steps give every seat and round the same pages, and so the same cached prefix.
        return self._excerpt(documents, max(room - room % max(capacity // 16, 1), _LEAST_DOCUMENT_TOKENS))

    def _choose_pages(self, documents: tuple[Document, ...], budget: int) -> tuple[Excerpt, int]:
        chosen = excerpt(documents, self.job.question, budget)
        return chosen, likely_tokens(chosen.text)

    def _window(self, speaker: Speaker) -> int | None:
        """The context size that the next request would ask for, if the caller chooses one at all."""
        if speaker.info.window is None:
            return None
        if speaker.seat.context:
            return speaker.capacity
        return max(self.windows.get(speaker.model_key, 0), speaker.info.window)

    def _grow_window(self, speaker: Speaker, needed: int) -> int | None:
        window = self._window(speaker)
        if window is None or speaker.seat.context:
            return window
        while window < min(needed, speaker.capacity):
            window = min(window * 2, speaker.capacity)
        self.windows[speaker.model_key] = window
        return window


def _too_long(tokens: int, speaker: Speaker) -> str:
    return (
        f"The prompt is about {tokens:,} tokens, and {speaker.who.name} holds {speaker.capacity:,} with its "
        "reply. Shorten the question, attach the long part as a file, or give the seat a larger context."
    )
