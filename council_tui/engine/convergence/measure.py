"""How far two positions agree."""

import re

THRESHOLD = (5**0.5 - 1) / 2


def similarity(a: str, b: str, question: str = "") -> float:
    """A symmetric number in 0..1. The positions agree when it reaches `THRESHOLD`."""
    first, second = (re.findall(r"\w+[+#]*", text.casefold()) for text in (a, b))
    if not first or not second:
        return 0.0
    if first == second:
        return 1.0
    return 0.5 * len({*first} & {*second}) / len({*first, *second})
