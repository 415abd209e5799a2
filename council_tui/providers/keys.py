"""API keys, and keeping them out of everything that is shown or saved."""

import re
from base64 import b64encode

from council_tui.common.errors import UsageError

HIDDEN = "[key]"
_RECOGNISABLE = 12
"""A run of this many characters of a key is no coincidence."""


class Key:
    """A secret that no repr, and so no traceback, shows."""

    def __init__(self, secret: str) -> None:
        self._secret = secret

    @classmethod
    def pasted(cls, text: str, variable: str) -> "Key | None":
        """The key less the spaces and quotes that come with pasting, or None if nothing is left."""
        secret = text.strip(" \t\r\n\"'\u00a0\u200b\ufeff")
        if not re.fullmatch(r"[!-~]*", secret):
            raise UsageError(
                f"{variable} holds a space, a line break or another character that no key has. "
                "Set it again, to the key alone."
            )
        return cls(secret) if secret else None

    def __repr__(self) -> str:
        return HIDDEN

    def reveal(self) -> str:
        return self._secret

    def in_base64(self) -> "Key":
        return Key(b64encode(self._secret.encode()).decode())

    def redact(self, text: str) -> str:
        """`text` without the key, or any long part of it."""
        secret = self._secret
        if len(secret) < _RECOGNISABLE:
            return re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", HIDDEN, text)
        starts = range(len(secret) - _RECOGNISABLE + 1)
        parts = {secret[start : start + _RECOGNISABLE] for start in starts}
        return re.sub(
            r"[\w+/=-]+",
            lambda word: HIDDEN if any(part in word[0] for part in parts) else word[0],
            text.replace(secret, HIDDEN),
        )


class KeyFilter:
    """Takes a key out of text that arrives in pieces, by holding back what may be its beginning."""

    def __init__(self, key: Key | None) -> None:
        # A short key is a placeholder such as `ollama`, and an answer may use that word.
        self._key = key if key and len(key.reveal()) >= _RECOGNISABLE else None
        self._held = ""

    def feed(self, piece: str, *, last: bool = False) -> str:
        if not self._key:
            return piece
        secret = self._key.reveal()
        text = (self._held + piece).replace(secret, HIDDEN)
        cut = -1 if last else text.find(secret[0], max(0, len(text) - len(secret)))
        while cut >= 0 and not secret.startswith(text[cut:]):
            cut = text.find(secret[0], cut + 1)
        text, self._held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        return text
