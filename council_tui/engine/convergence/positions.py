"""Finding a debater's position in its reply."""

import re
from itertools import takewhile

from council_tui.common.text import clean_lines, one_line
from council_tui.engine.convergence.line_patterns import line_patterns

# Without a label, anything longer is an argument rather than a position.
_LONGEST_UNLABELLED = 400
_MOST_LINES = 12

_FENCE = re.compile(r"(`{3,}+|~{3,}+)[^`]*$")
_STYLE_RULE = re.compile(r"position: ?[a-z-]+;")
_BULLET = re.compile(r"^(?:[-+*•>]|#{1,6}) ")
_EMPHASIS = re.compile(r"(?<!\d)\*\*|\*\*(?!\d)|`|(?<=[^\W\d])\*(?= )")
_TAG = re.compile(r"</?(?:b|i|p|strong|em)>|<\|\w{1,20}\|>")
_SLOT = re.compile(r"<[^\W\d][^<>]*>|\{[^\W\d][^{},]*\}|\[(?:your|insert|state|one) [^\]]*\]", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[:：,，;；.。]|\s[-–—]\s|—|\bthat\b|\bdass\b")
_LONE_DIGIT = re.compile(r"\W*\d\W*")
_ITEM = re.compile(r"(?:[-*•]|\d+[.)]) ")
_RULE = re.compile(r"[-=_*]{3,}")
_QUOTES = {'"': '"', "“": "”", "„": "“", "'": "'", "「": "」", "[": "]", "<": ">"}


def position_of(reply: str) -> str | None:
    """The value of the reply's last own `Position:` line, or None if that states no position."""
    value = _labelled_value(_prose(_lines(reply)))
    return None if value is None else _position(value)


def stated_position(reply: str) -> str | None:
    """`position_of` for a reply that was asked to hold the position alone, and so needs no label."""
    patterns = line_patterns()
    lines = [line for line in _lines(reply) if not _FENCE.match(line)]
    if (value := _labelled_value(lines)) is not None:
        return _position(value)
    lines = [line for line in lines if not patterns.preamble.match(line)]
    # All of it counts: a later sentence may take back the first.
    text = " ".join(lines)
    is_list = sum(bool(_ITEM.match(line)) for line in lines) > 1
    if (
        is_list
        or len(text) > _LONGEST_UNLABELLED
        or text.endswith(("?", "？"))
        or patterns.refusal.match(text)
    ):
        return None
    return _position(text)


def can_answer(position: str, question: str) -> bool:
    """Small models read "Position:" as a rank and write 1. A lone digit answers only a question of number."""
    patterns = line_patterns()
    if not _LONE_DIGIT.fullmatch(position) or patterns.asks_for_number.search(question):
        return True
    return bool(patterns.asks_openly.search(question)) and not patterns.asks_for_choice.search(question)


def _lines(reply: str) -> list[str]:
    lines = (" ".join(line.split()) for line in _TAG.sub("", clean_lines(reply)).splitlines())
    return [line for line in lines if line and not _RULE.fullmatch(line)]


def _prose(lines: list[str]) -> list[str]:
    """The lines outside code blocks."""
    prose, fence = [], ""
    for line in lines:
        if fence:
            if line.startswith(fence) and not line.strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(line):
            fence = opening[1]
        else:
            prose.append(line)
    return prose


def _labelled_value(lines: list[str]) -> str | None:
    patterns = line_patterns()
    last_in_blockquote = None
    for index in reversed(range(len(lines))):
        line = lines[index]
        if (end := _end_of_label(line)) is None:
            continue
        before = lines[index - 1] if index else ""
        if patterns.attribution.match(before) and not patterns.siding.search(before):
            continue
        value = line[end:]
        if _STYLE_RULE.fullmatch(line):
            continue
        if not value.strip("*_` #"):
            value = _value_below(lines[index + 1 : index + _MOST_LINES])
        else:
            value = _with_continuation(value, lines[index + 1 : index + _MOST_LINES])
        if not line.startswith(">"):
            return value
        # A blockquote is somebody else's line, unless it closes a reply that has no other.
        if index == len(lines) - 1 and not before.startswith(">") and not patterns.seat.search(before):
            last_in_blockquote = value
    return last_in_blockquote


def _value_below(lines: list[str]) -> str:
    """A list under the label counts whole: its second item may limit the first."""
    items = [line.split(" ", 1)[1] for line in takewhile(_ITEM.match, lines)]
    if items or not lines:
        return "; ".join(items)
    return _with_continuation(lines[0][_end_of_label(lines[0]) or 0 :], lines[1:])


def _with_continuation(value: str, following: list[str]) -> str:
    """The value with the rest of its sentence, where that is wrapped onto more lines."""
    for line in following:
        if not (value[-1:].isalnum() or value.endswith(",")) or not re.match(r"[a-z]+\b(?!:)", line):
            break
        value = f"{value} {line}"
    return value


def _end_of_label(line: str) -> int | None:
    """Where the line's last label ends, if it has one that is not part of a quotation."""
    patterns = line_patterns()
    if not patterns.label_word.search(line):
        return None
    inner = [
        label for label in patterns.label_after_sentence.finditer(line) if label[0].endswith((":", "："))
    ]
    label = inner[-1] if inner else patterns.label_at_start.match(line)
    if label is None:
        return None
    lead = line[: label.end()]
    if lead.count('"') % 2 or lead.count("“") > lead.count("”"):
        # Quotation marks around the whole line are only decoration.
        return label.end() if not inner and line.endswith(('"', "”")) else None
    # "Debater A: it scales. Position: …" and "Debater A said, Position: …"
    attributed = rf"\W{{0,8}}{patterns.seat.pattern}(?: \w+)?\W{{0,3}}[:：,]"
    if inner and re.match(attributed, line, re.IGNORECASE):
        return None
    return label.end()


def _position(value: str) -> str | None:
    patterns = line_patterns()
    text = one_line(_EMPHASIS.sub("", patterns.courtesy.split(value, maxsplit=1)[0]))
    text = _BULLET.sub("", text).strip("*_ |")
    if _SLOT.fullmatch(text.rstrip(".")):
        return None
    text = _unquoted(patterns.remark.sub("", text).strip("*_ "))
    # "I agree with Debater B: use Postgres" states a position after its reference.
    lead, *rest = _CLAUSE_BREAK.split(text, maxsplit=1)
    if rest and _states_nothing(lead) and any(map(str.isalpha, lead)) and not patterns.dissent.search(lead):
        text = rest[0].strip(" ,")
        if patterns.reason.match(text):
            return None
    return None if _states_nothing(text) else text


def _unquoted(text: str) -> str:
    if text and text[-1] == _QUOTES.get(text[0]) and text[-1] not in text[1:-1]:
        return text[1:-1].strip()
    is_stray = text.endswith('"') and text.count('"') == 1 and not text[-2:-1].isdigit()
    return text[:-1].rstrip() if is_stray else text


def _states_nothing(text: str) -> bool:
    """Whether the text is a placeholder or a bare reference."""
    patterns = line_patterns()
    claim = patterns.reason.split(text, maxsplit=1)[0].casefold().strip(" .。!,()")
    words = {*re.findall(r"\w+", claim)}
    if not words or claim in patterns.placeholders:
        return True
    if claim in patterns.real_answers:
        return False
    claim = patterns.someones.sub("", claim)
    words = {*re.findall(r"\w+", re.sub(r"\bround \d+", "round", claim))}
    if words <= patterns.placeholder_words and words & patterns.placeholder_marks:
        return True
    return bool(patterns.pointing.search(claim)) and not re.search(
        r"\w", patterns.reference_word.sub("", claim)
    )
