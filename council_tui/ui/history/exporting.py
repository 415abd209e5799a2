"""Saving a conversation as a file of the user's choosing."""

import re
from typing import Any

from textual.app import App

from council_tui.engine.transcript import Transcript
from council_tui.sessions.export import as_json, as_markdown
from council_tui.ui.dialogs import Choose, save_text

_FORMATS = {"md": "Markdown, to read", "json": "JSON, with every figure and the reasoning"}


async def export(app: App[Any], transcript: Transcript, session_id: str, name: str, path: str = "") -> None:
    """With a `path`, its ending chooses the format. Call it from a worker."""
    if not path:
        if (ending := await app.push_screen_wait(Choose("Export as", _FORMATS))) is None:
            return
        words = re.findall(r"\w+", (name or transcript.exchanges[0].job.question)[:200].lower())
        path = f"{'-'.join(words[:6])[:50] or 'council'}.{ending}"
    if path.lower().endswith(".json"):
        text = as_json(transcript, session_id, name)
    else:
        text = as_markdown(transcript, name)
    await save_text(app, text, path)
