"""Token counts without a tokenizer, since every model has its own."""

import string

_LETTERS = string.ascii_letters.encode() + b" "
_ASCII = bytes(range(128))


def likely_tokens(text: str) -> int:
    """A slightly high guess: digits, symbols and other scripts cost far more than English letters."""
    data = text.encode(errors="replace")
    dense = data.translate(None, _LETTERS)
    foreign = len(dense.translate(None, _ASCII))
    return round((len(data) - len(dense)) / 4.2 + (len(dense) - foreign) * 0.9 + foreign * 0.45)


def most_tokens(text: str) -> int:
    """A true ceiling, for money: no tokenizer makes more than one token of a byte."""
    return len(text.encode(errors="replace"))
