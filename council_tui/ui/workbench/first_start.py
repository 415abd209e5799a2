"""With nobody seated: from what this machine has to a council that can answer."""

from contextlib import closing
from dataclasses import replace

from textual.content import Content

from council_tui.common import limits
from council_tui.engine.seats import Seat
from council_tui.providers.embedded.download import DEFAULT_MODEL, is_downloaded, unavailable_reason
from council_tui.providers.ollama import OllamaProvider
from council_tui.settings.personas import personas
from council_tui.ui.app import CouncilApp
from council_tui.ui.screens.model_picker import pick_models
from council_tui.ui.widgets.line import MUTED
from council_tui.ui.workbench.ask_keys import AskKeys
from council_tui.ui.workbench.downloads import ask_and_fetch, fetch
from council_tui.ui.workbench.search import Search
from council_tui.ui.workbench.wording import BETTER_MODELS, POOR_ADVISER, STARTER_MODEL, size_words

PATIENCE_SECONDS = 1.0
_CONTRASTING = ("Optimist", "Sceptic", "Pragmatist")
_FOUND = "found"


async def offer(app: CouncilApp, *, asked: bool = False) -> None:
    """Fill an empty roster. Unless `asked`, it leaves alone a user who has begun to do something."""
    hosts = {name: each for name, each in app.controller.providers.items() if name != "embedded"}
    while True:
        with closing(Search(hosts)) as search:
            await search.wait(PATIENCE_SECONDS)
            if not asked and _occupied(app):
                return None
            asked = True
            choice = _FOUND if search.found else await app.push_screen_wait(_NothingFound(app, search))
            if choice == _FOUND:
                return await _pick(app, search)
        if choice is None or await _carry_out(app, choice, search):
            return None


def _seat_personas(app: CouncilApp, model: Seat, remark: str = "") -> None:
    """Add three seats on one model, which differ enough to disagree."""
    briefs = personas()
    seats = [replace(model, name=title, persona=briefs[title]) for title in _CONTRASTING]
    app.controller.change_lineup(seats=[*app.controller.lineup.seats, *seats])
    app.tell(f"Three personas now share {model.label}. {remark}".strip())


def _occupied(app: CouncilApp) -> bool:
    return bool(app.main.prompt.text or app.controller.lineup.seats or app.screen is not app.main)


async def _pick(app: CouncilApp, search: Search) -> None:
    seats = await pick_models(app, "Welcome. Mark two or three models for your council", several=True)
    if len(seats) == 1 == sum(map(len, search.models.values())):
        _seat_personas(app, seats[0])
    elif seats:
        app.controller.change_lineup(seats=seats[: limits.SEATS])


async def _carry_out(app: CouncilApp, choice: str, search: Search) -> bool:
    """Whether anyone was seated."""
    if choice == "y":
        if is_downloaded(DEFAULT_MODEL.id) or await fetch(app, "embedded", DEFAULT_MODEL.id):
            _seat_personas(
                app,
                Seat("embedded", DEFAULT_MODEL.id),
                f"{POOR_ADVISER} {app.keymap.short('models')} gets others.",
            )
    elif choice == "p":
        host = _empty_ollama(app, search)
        if model := await ask_and_fetch(app, host, STARTER_MODEL):
            _seat_personas(app, Seat(host, model))
    return bool(app.controller.lineup.seats)


def _empty_ollama(app: CouncilApp, search: Search) -> str:
    return next(
        (name for name in search.models if isinstance(app.controller.providers[name], OllamaProvider)), ""
    )


class _NothingFound(AskKeys):
    """It gives way to the picker if a slow provider turns out to have models."""

    def __init__(self, app: CouncilApp, search: Search) -> None:
        self._app, self._search = app, search
        super().__init__("Welcome. No models were found", *self._offer(), leave="Not now")
        search.on_news = self._news

    def on_screen_resume(self) -> None:
        self._news()

    def _news(self) -> None:
        if self.is_mounted and self.is_active:
            if self._search.found:
                self.dismiss(_FOUND)
            else:
                self.show(*self._offer())

    def _offer(self) -> tuple[Content, dict[str, str]]:
        search, choices = self._search, {}
        findings = [
            *(f"{name} answers, but has no chat models." for name in search.models),
            *search.problems.values(),
            *(f"{name} has not answered yet." for name in search.waiting_for),
        ]
        if reason := unavailable_reason():
            embedded = Content(reason)
        else:
            here, size = is_downloaded(DEFAULT_MODEL.id), size_words(DEFAULT_MODEL.size)
            choices["y"] = "Use it" if here else f"Download it ({size})"
            cost = "It is already downloaded." if here else f"It is a {size} download from Hugging Face."
            embedded = Content.assemble(
                "You can start with ",
                (DEFAULT_MODEL.id.rpartition("/")[2], "bold"),
                f", which runs inside this app, free and offline. {cost} {POOR_ADVISER}",
            )
        better = BETTER_MODELS
        if _empty_ollama(self._app, search):
            choices["p"] = "Pull an Ollama model"
            better = f"For real advice, press p to pull a model such as {STARTER_MODEL} into Ollama."
        text = Content.assemble(("\n".join(findings), MUTED), "\n\n", embedded, "\n\n", better)
        return text, choices | {"r": "Look again"}
