"""A conversation as a document: for each question the outcome, then who said what, then the cost."""

import json
import re
from collections.abc import Iterator
from typing import Any

from council_tui.common.text import counted, markdown_table, markdown_text, one_line
from council_tui.common.validation import fields_of, to_json
from council_tui.engine.events import TurnDone
from council_tui.engine.prompts import paragraphs
from council_tui.engine.transcript import Exchange, Transcript, Turn
from council_tui.sessions.wording import money

VERSION = 1
_HEADING_CHARACTERS = 120
_TAG_OUTSIDE_CODE = re.compile(r"(\\.|(?<!`)(`{1,3})[^`].{0,1000}?\2)|<(?=[A-Za-z/!?])(?!https?://)")


def as_markdown(transcript: Transcript, name: str = "") -> str:
    parts = [f"# {markdown_text(name)}" if name else ""]
    for exchange in transcript.exchanges:
        parts += _exchange(exchange)
    if transcript.exchanges[1:]:
        cost = money(transcript.cost_usd, any(each.cost_estimated for each in transcript.exchanges))
        parts += ["---", f"**Cost of all {counted(len(transcript.exchanges), 'question')}: {cost}**"]
    return paragraphs(*parts) + "\n"


def as_json(transcript: Transcript, session_id: str = "", name: str = "") -> str:
    whole = {
        "version": VERSION,
        "id": session_id or None,
        "name": name or None,
        "exchanges": [*map(_exchange_fields, transcript.exchanges)],
        "cost_usd": transcript.cost_usd,
    }
    return json.dumps(json.loads(to_json(whole)), indent=2, ensure_ascii=False) + "\n"


def _exchange(exchange: Exchange) -> Iterator[str]:
    job, done = exchange.job, exchange.done
    heading = one_line(job.question[: _HEADING_CHARACTERS * 10], _HEADING_CHARACTERS)
    yield f"# {markdown_text(heading)}"
    if heading != job.question:
        yield _quoted(job.question)
    if job.context:
        yield _quoted(f"Context: {job.context}")
    facts = [job.mode.title(), exchange.started_at[:10], *(each.name for each in job.documents)]
    yield f"*{markdown_text(' · '.join(facts))}*"

    best = exchange.best
    outcome = best.result.markdown() if best.result and best.result.answered else ""
    if outcome:
        yield "## Outcome" if best.has_outcome else "## Outcome so far"
        yield _contained(outcome)
    notes = [done.message if done else "The run was still going.", *exchange.notices]
    yield from (f"*{markdown_text(note)}*" for note in notes if note)

    said = [turn for turn in exchange.turns.values() if not (turn.ok and _is_told_by(outcome, turn))]
    remarks = list(job.remarks)
    if said:
        yield "## Who said what"
    for turn in said:
        while remarks and turn.key.round >= remarks[0][0]:
            yield from ("### Your remark", _quoted(remarks.pop(0)[1]))
        yield from _turn(turn)
    yield from _cost(exchange)


def _is_told_by(outcome: str, turn: Turn) -> bool:
    """The outcome puts JSON into words, and holds a closing answer whole."""
    return turn.structured or (
        turn.key.phase in ("synthesis", "summary", "consensus") and turn.text in outcome
    )


def _turn(turn: Turn) -> Iterator[str]:
    yield f"### {markdown_text(f'{turn.who.name} · {_role(turn)}')}"
    if not turn.structured:
        yield _contained(turn.text)
    if not isinstance(turn.ending, TurnDone):
        state = turn.state.capitalize()
        note = turn.detail if turn.detail.startswith(state) else f"{state}. {turn.detail}"
        yield f"*{markdown_text(note)}*"
        return
    if turn.hit_limit:
        yield "*Cut off at the reply limit.*"
    yield "\n".join(f"- {markdown_text(each.summary)}" for each in turn.ending.quotations)


def _role(turn: Turn) -> str:
    _, phase, number = turn.key
    if phase == "debate":
        return f"round {number}"
    return f"{phase}, round {number}" if number > 1 or phase == "position" else phase


def _cost(exchange: Exchange) -> Iterator[str]:
    rows = [
        (
            f"{turn.who.name} · {_role(turn)}",
            f"{turn.who.provider}/{turn.who.model}",
            f"{ending.usage.prompt_tokens:,}",
            f"{ending.usage.output_tokens:,}",
            money(ending.cost_usd, ending.estimated) if turn.who.metered else "free",
        )
        for turn in exchange.turns.values()
        if (ending := turn.ending)
    ]
    yield "## Cost"
    yield markdown_table(("Call", "Model", "Tokens in", "Tokens out", "Cost"), rows) if rows else ""
    listed = sum(turn.ending.cost_usd or 0 for turn in exchange.turns.values() if turn.ending)
    retried = ", with calls that were since made again" if (exchange.cost_usd or 0) > listed else ""
    yield f"Total: {money(exchange.cost_usd, exchange.cost_estimated)}{retried}."


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in _contained(text).split("\n"))


def _contained(markdown: str) -> str:
    """The same Markdown, but HTML in it stays text, and an open code block cannot swallow what follows."""
    if not any(mark in markdown for mark in ("<", "```", "~~~")):
        return markdown
    from markdown_it import MarkdownIt

    lines, code, closing = markdown.split("\n"), set[int](), []
    for token in MarkdownIt("commonmark", {"html": False}).disable("inline").parse(f"{markdown}\n\nend"):
        if token.type in ("fence", "code_block") and token.map:
            code.update(range(*token.map))
            closing = [token.markup] if token.map[1] > len(lines) + 1 else []
    escaped = (
        line if number in code else _TAG_OUTSIDE_CODE.sub(lambda found: found[1] or "\\<", line)
        for number, line in enumerate(lines)
    )
    return "\n".join((*escaped, *closing))


def _exchange_fields(exchange: Exchange) -> dict[str, Any]:
    job, done = exchange.job, exchange.done
    return {
        "question": job.question,
        "mode": job.mode,
        "status": done.status if done else "running",
        "message": done.message if done else "",
        "result": exchange.best.result,
        "started_at": exchange.started_at,
        "notices": exchange.notices,
        "participants": [*exchange.participants.values()],
        "turns": [*map(_turn_fields, exchange.turns.values())],
        "cost_usd": exchange.cost_usd,
        "cost_estimated": exchange.cost_estimated,
        "documents": [each.name for each in job.documents],
        "job": job,
    }


def _turn_fields(turn: Turn) -> dict[str, Any]:
    said = {"name": turn.who.name, "state": turn.state, "text": turn.text, "structured": turn.structured}
    return turn.key._asdict() | said | (fields_of(turn.ending) if turn.ending else {})
