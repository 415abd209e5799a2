"""How many tokens a request is, before or without the host's word."""

import json
from collections.abc import Mapping
from typing import Any

from council_tui.common.tokens import likely_tokens, most_tokens
from council_tui.engine.prices import Usage
from council_tui.engine.provider import Request

TEMPLATE_TOKENS = 48
"""A chat template's own tokens."""
NOTE_TOKENS = 60
"""The tags around a quoted reply, or a note of what is left out."""
FRAME_TOKENS = TEMPLATE_TOKENS + NOTE_TOKENS
LIKELY_PDF_PAGE_TOKENS = 2_500
MOST_PDF_PAGE_TOKENS = 8_000
"""A page sent as a PDF is billed as its text and as an image."""
_SCHEMA_PREAMBLE_TOKENS = 400


def likely_prompt_tokens(request: Request) -> int:
    pages = sum(pdf.pages for pdf in request.pdfs)
    return likely_tokens(request.system + request.prompt) + TEMPLATE_TOKENS + pages * LIKELY_PDF_PAGE_TOKENS


def most_prompt_tokens(request: Request) -> int:
    pages = sum(pdf.pages for pdf in request.pdfs)
    text = most_tokens(request.system + request.prompt) + most_schema_tokens(request.schema)
    return text + TEMPLATE_TOKENS + pages * MOST_PDF_PAGE_TOKENS


def most_schema_tokens(schema: Mapping[str, Any] | None) -> int:
    """Some hosts add the schema to the prompt, with words of their own."""
    return len(json.dumps(schema)) + _SCHEMA_PREAMBLE_TOKENS if schema else 0


def guessed_usage(request: Request | None, output: str) -> Usage:
    if request is None:
        return Usage(0, likely_tokens(output))
    return Usage(likely_prompt_tokens(request), min(likely_tokens(output), request.max_tokens))
