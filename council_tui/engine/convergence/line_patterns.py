"""The patterns that find a position line, compiled on first use."""

import re
from functools import cache

from council_tui.engine.convergence.packaged import any_of, entries, table


class LinePatterns:
    def __init__(self) -> None:
        lists = {name: entries(text) for name, text in table("position_line").items()}
        self.placeholder_words = frozenset(lists["placeholder_words"])
        self.placeholder_marks = frozenset(lists["placeholder_marks"])
        self.placeholders = frozenset(lists["placeholders"])
        self.real_answers = frozenset(lists["real_answers"])

        of = {name: any_of(phrases) for name, phrases in lists.items()}
        # Every repeat is bounded or possessive, so that no input makes a search quadratic.
        mark = r"[*_`\]】]{0,4}+"
        qualifiers = rf"(?:(?:{of['qualifiers']}|round \d\d?)[ ,*_]{{0,4}}){{0,4}}"
        label = (
            rf"{qualifiers}{of['labels']}(?: {of['qualifiers']})?{mark}(?: ?[(\[][^()]{{1,40}}?[)\]])?{mark}"
            r" {0,3}(?:[:：=→]|[-–—]{1,2}(?= )|$)"
        )
        self.label_word = _compiled(of["labels"])
        self.label_at_start = _compiled(rf"[\W\d_]{{0,24}}?{label}")
        self.label_after_sentence = _compiled(
            rf"(?:[.!?][\"”)*]{{0,3}} {{1,3}}|[。！？]|, | (?=\*\*))[*_]{{0,3}}{label}"
        )
        seat = rf"{of['seats']} ?[a-z\d]\b"
        self.seat = _compiled(seat, re.ASCII)
        self.attribution = _compiled(
            rf"[\W\d_]{{0,12}}(?:\w+ ){{0,2}}{seat}(?:\W*$|.{{0,60}}[:：]\W{{0,4}}$)"
        )
        self.siding = _compiled(_words(of["siding"]))
        self.pointing = _compiled(_words(f"(?:{of['siding']}|{of['seats']})"))
        self.reference_word = _compiled(
            _words(f"(?:{of['siding']}|{of['seats']}|{of['reference_words']}|[a-p])")
        )
        self.dissent = _compiled(_words(of["dissent"]))
        self.someones = _compiled(rf"{seat}['’]s(?: \w+){{1,3}}$")
        self.reason = _compiled(_words(of["reasons"]))
        self.remark = _compiled(
            rf"(?:[(\[（]{of['remarks']}(?: from [^()]{{1,30}})?[)\]）]| [-–—] {of['remarks']})\.?$"
            rf"|^(?:\({of['remarks']}\)|{of['remarks']}:) |[(\[]{of['confidence']}:[^()]{{1,20}}[)\]]\.?$"
        )
        self.courtesy = _compiled(rf"(?<=[.!*]) [-–— (]{{0,3}}{of['courtesies']}\b")
        self.preamble = _compiled(rf"{of['preambles']}(?:[.!]?$|\b.{{0,120}}[:：]$)")
        self.asks_for_number = _compiled(rf"\d|{_words(of['asks_for_number'])}")
        self.asks_openly = _compiled(_words(of["asks_openly"]))
        self.asks_for_choice = _compiled(_words(of["asks_for_choice"]))
        self.refusal = _compiled(rf"{of['refusals']}\b")


@cache
def line_patterns() -> LinePatterns:
    return LinePatterns()


def _compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | flags)


def _words(pattern: str) -> str:
    """Whole words only, except in Chinese, which has no spaces."""
    return rf"(?:(?<![a-zà-ÿ])|(?=[一-鿿])){pattern}(?:(?![a-zà-ÿ])|(?<=[一-鿿]))"
