"""From a mode's cast to the models that will really be called: looking them up, and safe mode."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from council_tui.common.errors import UsageError
from council_tui.engine.events import Participant
from council_tui.engine.job import Job
from council_tui.engine.mode import together
from council_tui.engine.prompts import prompt
from council_tui.engine.provider import ModelInfo, Retention
from council_tui.engine.seats import Seat, distinct_labels

Describe = Callable[[Seat], Awaitable[ModelInfo]]

RETENTION_WORDS: dict[Retention, str] = {
    "local": "stays on your own machines",
    "zero": "not kept, by your agreement",
    "up-to-30-days": "kept for up to 30 days",
    "30-days-required": "kept for 30 days, always",
    "unknown": "retention unknown",
}
"""From the strongest promise to the weakest."""

_ALWAYS_RETAINED = re.compile(r"(?<![a-z])(fable|mythos)(?![a-z])", re.IGNORECASE)
_UNKNOWN_CAPACITY = 1_000_000
"""A host that does not state its context size says when a prompt is too long, and it is then refitted."""


@dataclass(frozen=True)
class Speaker:
    """A participant, with what only the engine needs to know of it."""

    who: Participant
    info: ModelInfo
    zero_retention: bool = False

    @property
    def seat(self) -> Seat:
        return self.who.seat

    @property
    def model_key(self) -> str:
        return self.seat.address.removesuffix(":latest")

    @property
    def system(self) -> str:
        return self.seat.system or prompt("shared.system")

    @property
    def capacity(self) -> int:
        """The most tokens that a prompt and its reply may have."""
        return min(filter(None, (self.seat.context, self.info.context)), default=_UNKNOWN_CAPACITY)

    @property
    def reasons(self) -> bool:
        # Only where we choose the context size, which is Ollama, is `think = false` sure to be obeyed.
        switched_off = self.seat.think is False and self.info.window is not None
        return bool(self.seat.think) or (self.info.thinks and not switched_off)

    def worst_case(self, prompt_tokens: int, output_tokens: int) -> Decimal:
        """The most that a call can cost, since a host refuses a prompt past its context. 0 if unknown."""
        held = min(prompt_tokens, self.info.context or prompt_tokens)
        return self.who.price.worst_case(held, output_tokens) if self.who.price else Decimal(0)


def retention_of(seat: Seat, info: ModelInfo) -> Retention:
    """The host's promise, except for the models whose maker keeps the text wherever they are served."""
    return "30-days-required" if _ALWAYS_RETAINED.search(seat.model) else info.retention


async def take_seats(
    job: Job, cast: Mapping[str, Seat], describe: Describe
) -> tuple[dict[str, Speaker], list[str]]:
    """Each pid's speaker, and what the user must be told about them."""
    swaps = {pid: Seat.parse(address) for pid, address in job.swaps if pid in cast}
    cast = {**cast} | {
        pid: replace(cast[pid], provider=new.provider, model=new.model) for pid, new in swaps.items()
    }
    try:
        found = await together(_look_up(seat, describe, job.safe) for seat in cast.values())
    except* UsageError as refusals:
        raise refusals.exceptions[0] from None
    seated = dict(zip(cast, found, strict=True))
    # The seats that stay keep their names, which their finished turns bear.
    order = sorted(cast, key=lambda pid: pid in swaps)
    names = dict(zip(order, distinct_labels([seated[pid][0] for pid in order]), strict=True))
    speakers = {}
    for pid, (seat, info) in seated.items():
        name, retention = names[pid], retention_of(seat, info)
        who = Participant(
            pid, seat.provider, seat.model, name, seat, info.host, retention, info.price, seat != cast[pid]
        )
        speakers[pid] = Speaker(who, info, job.safe and info.routes_zero_retention)
    _refuse_unsaved_pdfs(job)
    _refuse_unreadable_scans(job, speakers)
    return speakers, _safe_mode_notices(cast, speakers) if job.safe else []


def unlisted_notices(speakers: Iterable[Speaker]) -> list[str]:
    """A host's list can be incomplete, so this warns and never refuses."""
    missing = dict.fromkeys((each.who.host, each.who.model) for each in speakers if not each.info.listed)
    return [f"{host} does not list {model}, so it may be retired or misspelt." for host, model in missing]


async def _look_up(seat: Seat, describe: Describe, safe: bool) -> tuple[Seat, ModelInfo]:
    info = await describe(seat)
    if not safe:
        return seat, info
    if retention_of(seat, info) == "30-days-required":
        seat, info = await _fallback_for(seat, info.safe_fallback, describe)
    retention = retention_of(seat, info)
    if retention == "30-days-required" or (retention == "unknown" and not info.routes_zero_retention):
        raise UsageError(
            f"Safe mode refuses {seat.address} ({RETENTION_WORDS[retention]}). Remove the seat, or set "
            f"retention or safe_fallback under [providers.{seat.provider}] in config.toml."
        )
    return seat, info


async def _fallback_for(seat: Seat, model: str, describe: Describe) -> tuple[Seat, ModelInfo]:
    """A router lists the same model under its maker's name, and may write 4-6 as 4.6."""
    maker = seat.model[: seat.model.rfind("/") + 1]
    spellings = dict.fromkeys((model, maker + model, maker + re.sub(r"(?<=\d)-(?=\d$)", ".", model)))
    seats = [replace(seat, model=spelling) for spelling in spellings]
    found = [(each, await describe(each)) for each in seats[: None if maker else 1]]
    return next((each for each in found if each[1].listed), found[0])


def _safe_mode_notices(cast: Mapping[str, Seat], speakers: Mapping[str, Speaker]) -> list[str]:
    changes, remaining = [], []
    for pid, speaker in speakers.items():
        who = speaker.who
        if who.downgraded:
            changes.append(f"Safe mode replaced {cast[pid].address} with {who.seat.address}.")
        if speaker.zero_retention:
            changes.append(f"Safe mode asks {who.host} to route only to hosts that keep nothing.")
        remaining.append(f"{who.host}: {RETENTION_WORDS[who.data_retention]}")
    changes = list(dict.fromkeys(changes)) or ["Safe mode changed nothing."]
    return [f"{' '.join(changes)} Your text at {'; '.join(dict.fromkeys(remaining))}."]


def _refuse_unsaved_pdfs(job: Job) -> None:
    for document in job.documents:
        if job.send_pdf and document.pdf_digest and not document.pdf:
            raise UsageError(
                f"Only the text of {document.name} was saved, so it cannot be sent whole. "
                "Attach it again and ask afresh, or switch off Send PDFs whole."
            )


def _refuse_unreadable_scans(job: Job, speakers: Mapping[str, Speaker]) -> None:
    for scan in (document for document in job.documents if document.is_scan):
        for speaker in speakers.values():
            if not (job.send_pdf and scan.pdf and speaker.info.takes_pdf):
                raise UsageError(
                    f"{scan.name} is a scan with no text, and {speaker.who.name} is not sent the PDF itself. "
                    "Send PDFs, to seats at OpenAI or Anthropic only, or run OCR on it first."
                )
