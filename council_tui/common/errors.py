"""The exception tree. Every message names the cause and the remedy, and is fit to show."""

from collections.abc import Iterable


class CouncilError(Exception):
    """Anything that this package reports to its user."""


class UsageError(CouncilError):
    """A question, an option, a setting or a file that cannot be used as it is."""


class StorageError(CouncilError):
    """Something could not be saved or read back."""


def did_you_mean(word: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence naming the nearest known words, with a space before it; empty if none is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(word, list(known), n=most)
    return f" Did you mean {' or '.join(nearest)}?" if nearest else ""
