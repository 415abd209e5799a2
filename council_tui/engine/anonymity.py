"""Taking out a model's statements of who it is. What an answer says about a model stays.

Names are first masked, letter for letter, so that one small set of patterns serves every seat.
"""

import re
from functools import cache, lru_cache

from council_tui.engine.events import Participant
from council_tui.engine.prompts import packaged

_OWN, _MODEL, _MAKER = "\ue000", "\ue001", "\ue002"
_VERBATIM = r"(?s:```.*?(?:```|\Z))|`[^`\n]+`|^ {0,3}>.*|\"[^\"\n]{1,400}\"|“[^“”\n]{1,400}”"
"""Code and quotations, whose words are not the writer's own."""
_SENTENCE_START = r"(?:^|(?<=[.!?:] )|(?<=[。！？])|(?<=^[-*] )|(?<=\bhi, )|(?<=hello, )|(?<=\bwell, ))"


def without_self_identification(text: str, who: Participant) -> str:
    """`text` less "As Claude, I…", "I am Qwen, created by…", a signature and the like."""
    masked = _masked(text, who)
    if masked == text:
        return text
    kept, end = [], 0
    for found in _statements().finditer(masked):
        if not found["verbatim"]:
            kept += [text[end : found.start()], found["before"] or (found["next"] or "").upper()]
            end = found.end()
    if not kept:
        return text
    return "".join([*kept, text[end:]]).strip() or packaged("anonymity")["nothing_left"]


def _masked(text: str, who: Participant) -> str:
    text = _own_names(who.model, who.seat.label).sub(lambda name: _OWN * len(name[0]), text)
    return _known_names().sub(_mask, text)


def _mask(name: re.Match[str]) -> str:
    return (_OWN if name["own"] else _MODEL if name["model"] else _MAKER) * len(name[0])


def _any(key: str) -> str:
    return f"(?:{'|'.join(packaged('anonymity')[key])})"


@lru_cache(maxsize=64)
def _own_names(model: str, label: str) -> re.Pattern[str]:
    bare = model.rpartition("/")[2]
    family = re.split(r"[\W\d_]", bare)[0]
    names = sorted({model, bare, label, family if family[2:] else model}, key=len, reverse=True)
    choices = "|".join(re.escape(name) for name in names if name[1:]) or "(?!)"
    return re.compile(rf"(?<![a-z])(?:{choices})(?![a-z])", re.IGNORECASE)


@cache
def _known_names() -> re.Pattern[str]:
    version = rf"(?:[ :-]?(?:[vr]?\d++(?:\.\d++)?[a-z]?|{_any('variants')})){{0,5}}"
    model = rf"(?:(?P<own>{_OWN}++)|(?P<model>{_any('families')})){version}(?:[ -]ai| team)?"
    return re.compile(rf"(?<![a-z{_OWN}])(?:{model}|{_any('makers')})(?![a-z])", re.IGNORECASE)


@cache
def _statements() -> re.Pattern[str]:
    own, maker = f"{_OWN}++", f"(?:the )?[{_OWN}-{_MAKER}]++"
    name = rf"[*_]{{0,2}}(?:{maker}['’]s )?[{_OWN}{_MODEL}]++[*_]{{0,2}}"
    made = rf"(?:(?:that|which) was )?(?:\w+ly )?{_any('made_by')} (?:\w+ ){{0,3}}?{maker}"
    made += rf"(?: (?:under|at|of) {maker})?(?: to be [^.\n]{{1,40}}(?=\.))?"
    kind = rf"(?:[\w-]+,? ){{0,4}}(?:\w+-)?{_any('kinds')}"
    role = rf"(?:{_any('articles')}|{maker}['’]s) {kind}"
    about = rf"(?:, {role})?(?:,? {made})?(?: \([^()\n]{{1,60}}\))?"
    me = (
        rf"(?:(?:{role},? (?:named|called) )?{name}{about}|{role},? {made}|(?:an? )?{maker}(?:['’]s)? {kind})"
    )

    claim = rf"{_any('i_am')} {me}|i(?: was| am|['’]m|(?: have|['’]ve) been) (?!from){made}"
    claim += rf"|this is {name} (?:here|speaking)|{own} (?:here|speaking)(?=[.:!]|, i\b)"
    claim += rf"|this (?:answer|reply|response) (?:was written by|is from) {name}{about}"
    openings = (
        rf"(?:\*\*)?{_any('speaking_as')} {me},?\** (?={_any('first_person')}\b)",
        rf"(?:speaking )?as {me}, (?!{name}|(?:and|or|its?|this|an?)\b)",
        rf"\({_any('i_am')} {me}[^()\n]{{0,20}}\) *",
        rf"(?:{claim})(?:[.!:;](?=\s|\Z) *|,? (?:and|but|so|und|et|y) (?!{name})|, (?!{name})| ?[—–] ?|$)",
        rf"(?:你好[，！])?(?:我是|我叫|作为)(?:[^。，\n]{{0,30}}的[^。，\n]{{0,12}})? ?{name} ?"
        r"(?:，[^。，\n]{0,30}(?:模型|助手))?[。，！]",
    )
    asides = (
        rf"\b(?P<before>i|my (?:creators?|makers?|developers?|training))"
        rf"(?:,(?: as)? {name}{about},|(?<!i)(?: (?:at|by) {maker}|, {maker},)| \({maker}\))",
        rf"(?:(?<=,)|(?<=\bbut)|(?<=\band)) as {name}{about},(?= i\b)",
    )
    titled = rf"{name}['’]s (?:answer|response|reply|take|view)|(?:answer|response|reply) (?:from|by) {name}"
    # `Claude: …` is a speaker's label only if no later line is labelled too, as in a comparison.
    heading = rf"\A[#*\s]{{0,9}}(?:(?:{titled})[*:]*\n|{own}\**:\**(?![\s\S]*\n[^\n:]{{1,30}}:))\s*"
    credit = r"(?:written|generated|answered|answer|response|signed)(?: by| from|:)"
    signing = rf"(?<!:)(?<!:\n)\n[*_(]{{0,3}}(?:(?:[—–~]|--) ?|{credit} |{_any('sign_offs')},\s+)"
    ending = r"(?=\s*+(?:\W{0,4}position\b[^\n]*\s*)?\Z)"
    signature = rf"(?:{signing}|(?<=[.!?])(?: [—–]|\n\n-) ?){name}{about}[.*_)]*{ending}"

    opening = rf"{_SENTENCE_START}(?:{'|'.join(openings)})(?P<next>[a-z](?=[a-z ]))?"
    choices = (f"(?P<verbatim>{_VERBATIM})", heading, opening, *asides, signature)
    return re.compile("|".join(choices), re.IGNORECASE | re.MULTILINE)
