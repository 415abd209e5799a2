"""The voices' cards and the verdict's. They show the fields of a reply, never its JSON."""

from collections.abc import Mapping
from functools import lru_cache

from council_tui.common.text import markdown_text
from council_tui.common.validation import fields_of
from council_tui.engine.decision.result import AbsentVoice, DecisionResult, VoiceVerdict
from council_tui.engine.modes.decision import ORACLE
from council_tui.engine.prompts import paragraphs
from council_tui.engine.structured import REPAIR, partial_fields
from council_tui.engine.transcript import Exchange, Turn
from council_tui.ui.cards import Card, Scene, latest_turns, seat_card, turn_card

_SHOWN = ("verdict", "strength", "gap")


def scene(exchange: Exchange, page: int) -> Scene:
    result: DecisionResult | None = exchange.result
    turns = latest_turns(exchange, "voice", "voice" + REPAIR)
    heard = {each.pid: each for group in (result.voices, result.absent) for each in group} if result else {}
    cards = [
        _voice_card(turn, heard.get(pid)) if (turn := turns.get(pid)) else seat_card(exchange, pid, None)
        for pid in exchange.participants
        if pid != ORACLE
    ]
    return Scene(cards, _verdict_card(exchange, result) if result and result.recommendation else None)


def _voice_card(turn: Turn, heard: VoiceVerdict | AbsentVoice | None) -> Card:
    name, model = turn.who.name, turn.who.seat.model_label
    if isinstance(heard, VoiceVerdict):
        state = "inconsistent" if heard.inconsistent else f"{heard.score:g} {heard.stance}"
        return Card(f"{name} · {model}", _final_words(heard), name, turn, state)
    words = _words(partial_fields(turn.text))
    if heard and turn.ok:
        text = paragraphs(f"**No usable score.** {markdown_text(heard.reason)}", words)
        return Card(f"{name} · {model}", text, name, turn, "failed")
    if turn.running and turn.key.phase.endswith(REPAIR):
        words = paragraphs("*Its first reply could not be used, so it is asked again.*", words)
    return turn_card(turn, model, words)


@lru_cache(maxsize=32)
def _final_words(voice: VoiceVerdict) -> str:
    """The verdict arrives last, but now goes first, where a small pane still shows it."""
    warning = f"*Left out: its score of {voice.score:g}/100 contradicts its stance, “{voice.stance}”.*"
    return paragraphs(warning if voice.inconsistent else "", _words(fields_of(voice)))


def _words(fields: Mapping[str, str]) -> str:
    shown = ((key, text) for key, text in fields.items() if key in _SHOWN and text)
    return "  \n".join(f"**{key.title()}:** {markdown_text(text)}" for key, text in shown)


def _verdict_card(exchange: Exchange, result: DecisionResult) -> Card:
    consensus = next(iter(latest_turns(exchange, "consensus").values()), None)
    oracle = latest_turns(exchange, ORACLE, ORACLE + REPAIR).get(ORACLE)
    text, turn, state = _verdict_text(result), oracle or consensus, ""
    if oracle and not (result.oracle or result.oracle_error):
        words = markdown_text(partial_fields(oracle.text).get("verdict", ""))
        return _unfinished(paragraphs(text, "### The Oracle", words), oracle)
    if consensus and not (result.consensus or result.consensus_error):
        return _unfinished(paragraphs(text, consensus.text), consensus)
    # Retrying the pane then retries the call that failed.
    if result.consensus_error:
        turn, state = consensus, "no consensus"
    elif result.oracle_error:
        state = "no Oracle"
    return Card("Verdict", text, turn=turn, state=state)


def _unfinished(text: str, turn: Turn) -> Card:
    return Card("Verdict", turn_card(turn, text=text).text, turn=turn)


@lru_cache(maxsize=2)
def _verdict_text(result: DecisionResult) -> str:
    return result.verdict_markdown(with_scores=True)
