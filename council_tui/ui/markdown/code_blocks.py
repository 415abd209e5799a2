"""The code in a reply, for copying."""

from dataclasses import dataclass

from council_tui.common.text import clean_lines
from council_tui.ui.markdown.parser import block_tokens


@dataclass(frozen=True)
class CodeBlock:
    language: str
    code: str


def language_of(fence_info: str) -> str:
    """`python` from `Python title="a.py"`; empty when the fence names none."""
    return next(iter(fence_info.lower().split()), "")


def code_blocks(text: str) -> list[CodeBlock]:
    """Every block of code in order, without the indent of a list around it or a last newline."""
    return [
        CodeBlock(language_of(token.info), token.content.removesuffix("\n"))
        for token in block_tokens(clean_lines(text))
        if token.type in ("fence", "code_block") and token.content.strip()
    ]
