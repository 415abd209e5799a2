"""Taking reasoning out of an answer that carries it between think tags."""

import re

_OPENING_TAGS = ("<think>", "<thinking>")
_CODE_OR_TAG = re.compile(r"(`+|~{3,})|<(/?)think(?:ing)?>|\n\s*\n")
_MENTION = re.compile(r"""(?:(?<=[ ("'“‘])|(?<=>\.\.\.)|(?<=>…))</think(?:ing)?>(?:[)"'”’,.;:?]| [a-z])""")
"""A closing tag in the middle of a sentence, which is then about the tag."""


class ThinkTags:
    """Splits a stream that may begin with a think block. Feed it each piece, then `flush`."""

    def __init__(self) -> None:
        self._held = ""
        self._closing_tag: str | None = None
        self._answering = False

    def feed(self, piece: str) -> tuple[str, str]:
        """The answer and the reasoning that are now certain."""
        if self._answering:
            return piece, ""
        text, self._held = self._held + piece, ""
        reasoning = ""
        while True:
            if self._closing_tag:
                thought, closed, text = text.partition(self._closing_tag)
                if not closed:
                    start = thought.rfind("<")
                    if start >= 0 and self._closing_tag.startswith(thought[start:]):
                        thought, self._held = thought[:start], thought[start:]
                    return "", reasoning + thought
                reasoning += thought
                self._closing_tag = None
            text = text.lstrip()
            if tag := next(filter(text.startswith, _OPENING_TAGS), None):
                text, self._closing_tag = text.removeprefix(tag), f"</{tag[1:]}"
            elif any(tag.startswith(text) for tag in _OPENING_TAGS):
                self._held = text
                return "", reasoning
            else:
                self._answering = True
                return text, reasoning

    def flush(self) -> tuple[str, str]:
        held, self._held = self._held, ""
        return ("", held) if self._closing_tag else (held, "")


def without_stray_reasoning(answer: str) -> tuple[str, str]:
    """The answer and the reasoning of a whole reply whose tags stand later than its start.

    A first closing tag with no opening one ends reasoning too: the chat template held the opening tag.
    Tags in code, or that a sentence mentions, are left alone.
    """
    if "</think" not in answer:
        return answer, ""
    kept, thoughts = list[str](), list[str]()
    position, opened, code = 0, None, ""
    for match in _CODE_OR_TAG.finditer(answer):
        fence, slash = match.groups()
        if fence:
            code = "" if fence == code else code or fence
        elif slash is None:
            code = code if len(code) >= 3 else ""  # Inline code ends with its paragraph.
        elif code:
            continue
        elif not slash:
            opened = opened or match
        elif _MENTION.match(answer, match.start()):
            opened = None
        elif opened or not thoughts:
            kept.append(answer[position : opened.start() if opened else 0])
            thoughts.append(answer[opened.end() if opened else 0 : match.start()])
            position, opened = match.end(), None
    return "".join(kept) + answer[position:], "\n\n".join(thoughts)
