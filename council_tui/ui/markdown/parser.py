"""The one Markdown parser, loaded on first use."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

DEEPEST = 100
"""The parser leaves out whatever is nested deeper."""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class AsTyped(MarkdownIt):
        """Addresses are only ever shown, so none is refused or re-encoded."""

        def validateLink(self, url: str) -> bool:
            return True

        def normalizeLink(self, url: str) -> str:
            return url

    # Each rule left out would hide text: `list<int>`, `<std::vector>`, `[1]: a source`.
    return AsTyped("js-default", {"maxNesting": DEEPEST}).disable(
        ["html_block", "html_inline", "autolink", "reference"]
    )


def block_tokens(source: str) -> list["Token"]:
    """The block structure alone: inline markup is left for the few lines that are looked at."""
    parser = _parser()
    tokens: list[Token] = []
    parser.block.parse(source, parser, {}, tokens)
    return tokens


def inline_tokens(source: str) -> list["Token"]:
    parser = _parser()
    return parser.inline.parse(source, parser, {}, [])
