"""Reading a number, however it is spelt: 0.25, 1/4, 25%, a quarter, one in four, 四分之一."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from council_tui.engine.convergence.lexicon import TERMS, Lexicon, Role, Token
from council_tui.engine.convergence.packaged import entries

# Digits as one word: a date, a version, a time or a number.
DIGITS = (
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}|(?:(?<![\w%)])-)?(?:(?<![\w.])\.)?"
    r"[0-9]{1,30}(?:[.,:][0-9]{1,30}){0,8}(?:e-?[0-9]{1,2}\b)?"
)

# Python 3.10 is not Python 3.1.
_VERSION = re.compile(r"[1-9][0-9]?\.[12]0")
_CLOCK = re.compile(r"([0-9]{1,2})(?::([0-9]{2}))?")

Reading = tuple[Fraction, int]
"""A value, and the index of the word after it."""


class NumberReader:
    def __init__(self, lexicon: Lexicon) -> None:
        words, numerals = lexicon.numbers, lexicon.numerals
        ones = {word: value for value, word in enumerate(entries(words["counting"]))}
        tens = {word: 10 * value for value, word in enumerate(entries(words["tens"]), 2)}
        self._small = ones | tens | numerals["digits"]
        if joint := words.get("compound"):
            self._small |= {
                f"{one.replace('eins', 'ein')}{joint}{ten}": ones[one] + tens[ten]
                for one in list(ones)[1:10]
                for ten in tens
            }
        self._scales = {word: int(size) for word, size in (words["scales"] | numerals["scales"]).items()}
        self._parts: dict[str, int] = words["parts"]
        self._percent = entries(words["percent"])
        self._minus = [*entries(words["minus"]), "负"]
        self._ratios = [phrase.split() for phrase in ("/", *entries(words["ratio"]))]
        self._point = lexicon.decimal_mark
        self._comma = "," if self._point == "." else "."
        comma, point = re.escape(self._comma), re.escape(self._point)
        self._grouped = re.compile(rf"-?[1-9][0-9]{{0,2}}(?:{comma}[0-9]{{3}})+(?:{point}[0-9]+)?")
        self._starts = {*self._small, *self._scales, *self._parts, *self._minus} - {"k"}

    def read(self, words: Sequence[str], start: int) -> tuple[Token, int] | None:
        """The number that begins at `start`, if one does, and the index of the word after it."""
        word = words[start]
        is_digits = word[-1] in "0123456789" and word[0] in "-.0123456789"
        if not is_digits and word not in self._starts:
            return None
        if clock := _clock(words, start):
            return Token(Role.NUMBER, clock), start + 2
        is_negative = word in self._minus
        if not _VERSION.fullmatch(word) and (reading := self._fraction(words, start + is_negative)):
            value, end = reading
            return number(-value if is_negative else value), end
        return (Token(Role.NUMBER, word), start + 1) if is_digits else None

    def _fraction(self, words: Sequence[str], start: int) -> Reading | None:
        if (whole := self._whole(words, start)) is None:
            part = self._parts.get(_at(words, start))
            # Alone, "third" is a rank and "quarter" may be three months.
            is_part = part == 2 or (part and start and words[start - 1] in ("a", "ein"))
            return (Fraction(1, part), start + 1) if part and is_part else None
        value, end = whole
        following = _at(words, end)
        if list(words[end : end + 3]) == ["and", "a", "half"]:
            return value + Fraction(1, 2), end + 3
        if following == "point" and self._small.get(digit := _at(words, end + 1), 10) < 10:
            return value + Fraction(self._small[digit], 10), end + 2
        if following in self._percent:
            return value / 100, end + 1
        if following in self._parts:
            return value / self._parts[following], end + 1
        if following in ("st", "nd", "rd", "th"):
            return value, end + 1
        if value and list(words[end : end + 2]) == ["分", "之"] and (above := self._whole(words, end + 2)):
            return above[0] / value, above[1]
        for ratio in self._ratios:
            below = list(words[end : end + len(ratio)]) == ratio and self._whole(words, end + len(ratio))
            # "3 in 2024" is no ratio.
            if below and below[0] and (ratio == ["/"] or value < below[0] <= 1000):
                return value / below[0], below[1]
        return whole

    def _whole(self, words: Sequence[str], start: int) -> Reading | None:
        """A sum such as "two thousand three hundred and five", "1.5 million" or 三十六."""
        groups: list[Fraction] = []
        room: float = float("inf")  # what is added next must be less than this
        end = start
        while end < min(len(words), start + 16):
            word = words[end]
            if (scale := self._scales.get(word)) is not None:
                scaled = Fraction(0)
                while groups and abs(groups[-1]) < scale:
                    scaled += groups.pop()
                if not scaled and groups:
                    break
                groups.append((scaled or Fraction(1)) * scale)
                room = scale
            elif word in ("and", "零") and room >= 100 and groups and _at(words, end + 1) in self._small:
                pass
            elif word in self._small and self._small[word] < room:
                groups.append(Fraction(self._small[word]))
                room = 10 if self._small[word] in range(20, 100, 10) else 0
            elif not groups and (value := self._digits(word)) is not None:
                groups.append(value)
                room = 0
            else:
                break
            end += 1
        return (sum(groups, Fraction(0)), end) if end > start else None

    def _digits(self, word: str) -> Fraction | None:
        if self._grouped.fullmatch(word):
            word = word.replace(self._comma, "")
        word = word.replace(self._point, ".")
        return Fraction(word) if re.fullmatch(r"-?[0-9]*\.?[0-9]+(?:e-?[0-9]+)?", word) else None


@cache
def number_reader(lexicon: Lexicon) -> NumberReader:
    return NumberReader(lexicon)


def number(value: Fraction) -> Token:
    """A proper fraction with no end to its decimals keeps three digits, so that 1/3 is 33.3%."""
    if abs(value) < 1 and 10**40 % value.denominator and value.denominator < 100:
        value = round(value, 3)
    return Token(Role.NUMBER, str(value))


def in_base_units(tokens: Sequence[Token], lexicon: Lexicon) -> list[Token]:
    """The tokens with each amount in the smallest unit of its kind, so that 1.5 hours is 90 minutes."""
    converted: list[Token] = []
    for token in tokens:
        if token.key in lexicon.units and converted:
            kind, size = lexicon.units[token.key]
            if converted[-1].key in ("a", "an", "ein", "eine", "einen"):
                # "Half an hour" is a half of one, and "5 km a day" is a rate.
                if len(converted) > 1 and converted[-2].key == "1/2":
                    converted.pop()
                elif len(converted) == 1 or converted[-2].role not in TERMS:
                    converted[-1] = number(Fraction(1))
            if converted[-1].role is Role.NUMBER and re.fullmatch(r"-?[0-9]+(?:/[0-9]+)?", converted[-1].key):
                converted[-1:] = [number(Fraction(converted[-1].key) * size), Token(Role.WORD, kind)]
                continue
        converted.append(token)
    return converted


def _clock(words: Sequence[str], start: int) -> str | None:
    half = _at(words, start + 1)
    if half in ("am", "pm") and (time := _CLOCK.fullmatch(words[start])) and int(time[1]) <= 12:
        return f"{int(time[1]) % 12 + 12 * (half == 'pm')}:{time[2] or '00'}"
    return None


def _at(words: Sequence[str], index: int) -> str:
    return words[index] if index < len(words) else ""
