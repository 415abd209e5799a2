"""Picking among the models that the providers really list."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from council_tui.common.errors import CouncilError
from council_tui.engine.prices import price_label
from council_tui.engine.provider import ModelInfo, Provider
from council_tui.engine.seats import Seat
from council_tui.ui.screens.picker import Item, Picker
from council_tui.ui.workbench.wording import context_words

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


class ModelPicker(Picker):
    def __init__(
        self, title: str, providers: Mapping[str, Provider], first: Sequence[Item], several: bool
    ) -> None:
        super().__init__(title, first, several=several, typed=self._unlisted)
        self._providers = providers
        self._found: dict[str, list[Item]] = {"": list(first)} | {name: [] for name in providers}
        self._notes = {name: f"Asking {name} for its models…" for name in providers}

    def on_mount(self) -> None:
        self._offer_found()
        self.run_worker(self._ask_providers())

    async def _ask_providers(self) -> None:
        await asyncio.gather(*map(self._ask, self._providers))

    async def _ask(self, name: str) -> None:
        try:
            self._found[name] = [_item(name, info) for info in await self._providers[name].models()]
            del self._notes[name]
        except CouncilError as error:
            self._notes[name] = str(error)
        self._offer_found()

    def _offer_found(self) -> None:
        items: dict[str, Item] = {}
        for item in (item for found in self._found.values() for item in found):
            items.setdefault(item.id, item)
        nothing = "" if items else "No models were found. Type provider/model, or pull one with /models."
        self.offer(items.values(), "\n".join(self._notes.values()) or nothing)

    def _unlisted(self, text: str) -> Item | None:
        """A list can be incomplete, so any model of a known provider may be typed."""
        provider, _, model = text.partition("/")
        return Item(text, text, "as typed") if model and provider in self._providers else None


async def pick_models(
    app: "CouncilApp", title: str, *, several: bool = False, first: Sequence[Item] = ()
) -> list[Seat]:
    """The chosen models as seats; none if cancelled. The ids of the `first` items are provider/model."""
    chosen = await app.push_screen_wait(ModelPicker(title, app.controller.providers, first, several))
    return [Seat.parse(address) for address in chosen or ()]


def _item(provider: str, info: ModelInfo) -> Item:
    context = context_words(info.context)
    details = (info.summary, context and f"{context} context", price_label(info.price))
    return Item(f"{provider}/{info.id}", f"{provider}/{info.id}", " · ".join(filter(None, details)))
