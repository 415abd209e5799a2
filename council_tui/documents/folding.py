"""Text reduced to its words, so that two typesettings of one passage compare equal."""

import re
import string
import unicodedata
from functools import cache, lru_cache

from council_tui.common import limits

UNSPACED = "\u0e00-\u0eff\u1000-\u11ff\u1780-\u17ff\u3040-\u9fff\U00020000-\U0003ffff"
"""A character class of the scripts in which spaces do not mark off words: Chinese, Japanese, Thai…"""

_SIGNS = "%<>=+$"
_FOREIGN_SIGNS = "≤≥≠±€£¥"
_LOOKALIKES = {"ı": "i", "−": "-", "–": "-", "‐": "-", "‑": "-", "’": "'", "ʼ": "'", "×": "x"}
_LOOSE_ACCENTS = "¨´¯¸ˆˇ˘˙˚˛˜˝"

_FOREIGN = re.compile(r"[^\x00-\x7f]+")
# It opens with a character class, which lets the engine skip ahead. A minus follows no word or number.
_NUMBER = re.compile(r"[-.0-9](?:(?<=[0-9])|(?<![\w)\].-].)(?:(?<=-)\.)?(?=[0-9]))[0-9]*(?:[.,][0-9]+)*")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?")
_NUMBER_MARKS = str.maketrans("-.", "\x01\x02")
_NUMBER_END = "\x03"
_KEPT = (string.ascii_lowercase + string.digits + _SIGNS + "\n\x01\x02\x03").encode()
_PUNCTUATION_TO_SPACE = bytes(byte if byte in _KEPT or byte > 127 else ord(" ") for byte in range(256))


def fold(text: str) -> str:
    """Lower-case words between spaces and newlines, with no accents, ligatures or punctuation.

    A number is one word that keeps its sign and its decimal point, and ends in a mark of its own:
    even with the spaces taken out, 1.5, 15, -15 and 1-5 all differ.
    """
    text = _FOREIGN.sub(lambda run: "".join(map(_plain, run[0])), text).lower().replace("n't", "nt")
    text = _NUMBER.sub(_number, text)
    return f" {text} ".encode().translate(_PUNCTUATION_TO_SPACE).decode()


@lru_cache(maxsize=limits.ATTACHMENTS)
def fold_pages(pages: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(fold, pages))


def _number(match: re.Match[str]) -> str:
    number = match[0].replace(",", "") if _THOUSANDS.fullmatch(match[0]) else match[0]
    return f" {number.replace(',', f'{_NUMBER_END} ').translate(_NUMBER_MARKS)}{_NUMBER_END} "


@cache
def _plain(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    if character in _FOREIGN_SIGNS:
        return character
    if character in _LOOSE_ACCENTS or "\u0300" <= character <= "\u036f":
        return ""
    if (simpler := unicodedata.normalize("NFKD", character).casefold()) != character:
        return "".join(map(_plain, simpler))
    return character if character.isascii() or unicodedata.category(character)[0] in "LMN" else " "
