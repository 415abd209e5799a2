"""Taking out a model's statements of who it is. What an answer says about a model stays."""

import re
import tomllib
from functools import cache, lru_cache
from typing import Any

from council_tui.engine.events import Participant
from council_tui.engine.prompts import DATA

_VERBATIM = r"(?s:```.*?(?:```|\Z))|`[^`\n]+`|^ {0,3}>.*|\"[^\"\n]{1,400}\"|“[^”\n]{1,400}”"
"""Code and quotations, whose words are not the writer's own."""
_SENTENCE_START = r"(?:^|(?<=[.!?:] )|(?<=[。！？])|(?<=^[-*] )|(?<=\bhi, )|(?<=hello, ))"
_SIGNATURE_CHARACTERS = 300


def without_self_identification(text: str, who: Participant) -> str:
    """`text` less "As Claude, I…", "I am Qwen, created by…", a signature and the like."""
    statements, heading, signature = _patterns(who.model, who.seat.label)
    body = heading.sub("", text.strip())
    if signed := signature.search(body, max(len(body) - _SIGNATURE_CHARACTERS, 0)):
        body = body[: signed.start()] + body[signed.end() :]
    body = statements.sub(_what_stays, body).strip()
    if body == text.strip():
        return text
    return body or _words()["nothing_left"]


def _what_stays(found: re.Match[str]) -> str:
    return found["verbatim"] or found["before"] or (found["next"] or "").upper()


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads((DATA / "anonymity.toml").read_text(encoding="utf-8"))


def _any(key: str, *more: str) -> str:
    return f"(?:{'|'.join([*more, *_words()[key]])})"


@lru_cache(maxsize=64)
def _patterns(model: str, label: str) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Statements within the text, a heading that names its writer, and a signature."""
    bare = model.rpartition("/")[2]
    family = re.split(r"[\W\d_]", bare)[0]
    names = dict.fromkeys(filter(None, (model, bare, label, family if family[2:] else "")))
    own = f"(?:{'|'.join(map(re.escape, names))})"
    version = rf"(?:[ :-]?(?:[vr]?\d++(?:\.\d++)?[a-z]?|{_any('variants')})){{0,5}}"
    maker, kind = _any("makers"), _any("kinds")
    name = rf"[*_]{{0,2}}(?:{maker}['’]s )?{_any('families', own)}{version}[*_]{{0,2}}"
    made = rf"(?:(?:that|which) was )?{_any('made_by')} {maker}"
    role = rf"(?:{_any('articles')}|{maker}['’]s) (?:[\w-]+,? ){{0,4}}(?:\w+-)?{kind}"
    about = rf"(?:, {role}(?:,? {made})?|,? {made}| \([^()\n]{{1,60}}\))"
    unnamed = rf"{role},? {made}|(?:{maker}['’]s|an? {maker}) (?:[\w-]+ ){{0,3}}{kind}"
    me = rf"(?:(?:{role},? (?:named|called) )?{name}{about}?|{unnamed})"

    claim = rf"{_any('i_am')} {me}|i(?: was| am|['’]m|(?: have|['’]ve) been) {made}|{name} here"
    claim += rf"|this is {name}{about}?,? (?:here|speaking)"
    openings = (
        rf"{_any('speaking_as')} {me},? (?={_any('first_person')}\b)",
        rf"as {own}{version}{about}?, (?!{name}|and\b|or\b)",
        rf"(?:{claim})(?:[.!:;](?=\s|\Z) *|,? (?:and|but|so|und|et|y) (?!{name})|, (?!{name})| ?[—–] ?|$)",
        rf"(?:你好[，！])?(?:我是|我叫|作为)(?:[^。，\n]{{0,30}}的[^。，\n]{{0,12}})? ?{name} ?"
        rf"(?:，[^。，\n]{{0,30}}(?:模型|助手))?[。，！]",
    )
    statements = (
        rf"(?P<verbatim>{_VERBATIM})|{_SENTENCE_START}(?:{'|'.join(openings)})(?P<next>[a-z](?=[a-z ]))?"
        rf"|\b(?P<before>i|my (?:creators?|makers?|developers?|training))"
        rf"(?:(?:,|(?<=i),? as) {me},|(?<!i) (?:at|by) {maker}\b|, {maker},| \((?:{name}|{maker})\))"
        rf"|(?:(?<=,)|(?<=\bbut)|(?<=\band)) as {me},(?= i\b)"
    )
    titled = rf"{name}['’]s (?:answer|response|reply|take|view)|(?:answer|response|reply) (?:from|by) {name}"
    # `Claude: …` is a speaker's label only if no later line is labelled too, as in a comparison.
    heading = rf"\A[#* ]{{0,9}}(?:(?:{titled})[*:]*\n|{own}{version}\**:\**(?![\s\S]*\n[^\n:]{{1,30}}:))\s*"
    credit = r"(?:written|generated|answered|answer|response|signed)(?: by| from|:)"
    signing = rf"\n[*_(]*(?:(?:[—–~]|--) ?|{credit} |{_any('sign_offs')},\s+)|(?<=[.!?])(?: [—–]|\n\n-) ?"
    signature = rf"(?:{signing}){me}[.*_)]*(?=\s*\Z|\s*\n\W*position\b[^\n]*\Z)"
    flags = re.IGNORECASE | re.MULTILINE
    return re.compile(statements, flags), re.compile(heading, flags), re.compile(signature, flags)
