"""A download with a progress bar: an Ollama pull, or an embedded model."""

import re
import time
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from council_tui.common.errors import CouncilError, UsageError
from council_tui.common.text import one_line
from council_tui.providers.embedded.download import download, unavailable_reason
from council_tui.providers.ollama import OllamaProvider
from council_tui.providers.ollama_models import PullProgress
from council_tui.ui.app import CouncilApp
from council_tui.ui.dialogs import AskText, Box, Dialog, Keys
from council_tui.ui.widgets.line import MUTED
from council_tui.ui.workbench.wording import size_words

Source = Callable[[], AsyncGenerator[PullProgress, None]]

_BAR_CELLS = 60
_FRAME_SECONDS = 0.2
_SPEED_FRAMES = 25
_LONG_SECONDS = 15


class DownloadScreen(Dialog[bool | None]):
    """It returns True once the download is whole. Closing it cancels, and a failure stays for a retry."""

    BINDINGS = [Binding("r", "retry")]

    def __init__(self, title: str, source: Source) -> None:
        super().__init__()
        self._title, self._source = title, source
        self._progress, self._problem = Static(), Static(classes="problem")
        self._keys = Keys()
        self._samples: deque[tuple[float, int]] = deque(maxlen=_SPEED_FRAMES)
        self._latest = PullProgress("starting", 0, 0)
        self._whole = False

    def compose(self) -> ComposeResult:
        with Box(self._title):
            yield from (self._progress, self._problem, self._keys)

    def on_mount(self) -> None:
        self._frames = self.set_interval(_FRAME_SECONDS, self._draw)
        self._start()

    def on_screen_resume(self) -> None:
        if self._whole and self.is_active:
            self.dismiss(True)

    def action_retry(self) -> None:
        if self._problem.display:
            self._start()

    def _start(self) -> None:
        self._problem.display = False
        self._keys.show(("esc", "Cancel. It resumes from here next time."))
        self._samples.clear()
        self._frames.resume()
        self._draw()
        self.run_worker(self._download())

    async def _download(self) -> None:
        try:
            async with aclosing(self._source()) as reports:
                async for self._latest in reports:
                    pass
        except CouncilError as error:
            self._frames.pause()
            self._samples.clear()
            self._draw()
            self._problem.update(Content(str(error)))
            self._problem.display = True
            self._keys.show(("r", "Try again"), ("esc", "Close"))
        else:
            self._whole = True
            self.on_screen_resume()

    def _draw(self) -> None:
        done, total = self._latest.completed, self._latest.total
        share = done / total if total else 0
        filled = int(share * _BAR_CELLS)
        facts = [f"{size_words(done)} of {size_words(total)}"] if total else []
        facts += self._pace(done, total) if 0 < done < total else [self._latest.status]
        bar = (("█" * filled, "$primary"), ("░" * (_BAR_CELLS - filled), MUTED), f" {int(share * 100)}%\n")
        self._progress.update(Content.assemble(*bar, (" · ".join(facts), MUTED)))

    def _pace(self, done: int, total: int) -> list[str]:
        self._samples.append((now := time.monotonic(), done))
        then, before = self._samples[0]
        if now - then < 1 or done <= before:
            return []
        speed = (done - before) / (now - then)
        left = (total - done) / speed
        return [
            f"{speed / 1e6:.1f} MB/s",
            f"{left / 60:,.0f} min left" if left > 90 else f"{left:.0f} s left",
        ]


async def fetch(app: CouncilApp, provider: str, model: str) -> bool:
    """Pull a model into an Ollama host, or download an embedded one. Call it from a worker."""
    if isinstance(host := app.controller.providers[provider], OllamaProvider):
        screen = DownloadScreen(f"Pulling {model}", partial(host.pull, model))
    else:
        screen = DownloadScreen(f"Downloading {model}", partial(_embedded_download, model))
    started = time.monotonic()
    if not await app.push_screen_wait(screen):
        return False
    app.controller.look_up_seats()
    if time.monotonic() - started > _LONG_SECONDS:
        app.controller.ring()
    return True


async def ask_and_fetch(app: CouncilApp, provider: str, suggested: str = "") -> str | None:
    """Ask for a model's name and fetch it. It returns the name once the model is there."""
    if provider != "embedded":
        title, hint = (
            f"Pull a model into {provider}",
            "As in qwen3:4b. ollama.com/library lists names and sizes.",
        )
    elif reason := unavailable_reason():
        raise UsageError(reason)
    else:
        title, hint = "Download an embedded model", "A chat model's id on Hugging Face, as owner/name."
    name_in = partial(_model_name, provider)
    typed = await app.push_screen_wait(AskText(title, suggested, hint=hint, check=name_in))
    return name_in(typed) if typed and await fetch(app, provider, name_in(typed)) else None


def _model_name(provider: str, typed: str) -> str:
    """People paste the command or the address from a model's web page."""
    page = "huggingface.co/" if provider == "embedded" else "ollama.com/"
    around = rf"^((ollama +)?(pull|run) +|{re.escape(provider)}/|(https?://)?{re.escape(page)}(library/)?)"
    name = re.sub(r"^https?://", "", re.sub(around, "", one_line(typed))).rstrip("/")
    if not name or " " in name:
        raise UsageError("Type one model's name, with no spaces.")
    return name


async def _embedded_download(model: str) -> AsyncGenerator[PullProgress, None]:
    async with aclosing(download(model)) as reports:
        async for done, total in reports:
            yield PullProgress("checking" if done else "starting", done, total)
