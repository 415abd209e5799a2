"""What the models screen knows of each host, and how it reads."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from rich.cells import cell_len, set_cell_size
from textual.content import Content

from council_tui.common.errors import CouncilError
from council_tui.engine.provider import Provider
from council_tui.providers.embedded import folders
from council_tui.providers.embedded.download import DEFAULT_MODEL, unavailable_reason
from council_tui.providers.ollama import OllamaProvider
from council_tui.providers.ollama_models import InstalledModel, LoadedModel, full_name
from council_tui.ui.widgets.line import MUTED, shortened
from council_tui.ui.workbench.wording import POOR_ADVISER, context_words, size_words

HEADINGS = ("Model", "Size", "Params", "Quant", "Context", "Loaded", "Abilities")
_RIGHT_ALIGNED = (1, 2, 4)
_LEAST_ABILITIES_WIDTH = 10
_FOR_EVER = timedelta(days=365)


@dataclass(frozen=True)
class Entry:
    """A row: one of a host's models, or with no model, why there are none."""

    host: str
    model: InstalledModel | None = None
    held: LoadedModel | None = None
    remark: str = ""
    downloaded: bool = True

    @property
    def id(self) -> str:
        return f"{self.host}/{self.model.name if self.model else ''}"

    @property
    def cells(self) -> tuple[str, ...]:
        if not (model := self.model):
            return ()
        abilities = ", ".join(each for each in model.abilities if each != "completion")
        return (
            model.name.rpartition("/")[2] if self.host == "embedded" else model.name.removesuffix(":latest"),
            "cloud" if model.cloud else size_words(model.size),
            model.parameters,
            model.quantisation,
            context_words(model.context),
            self.held.processor if self.held else "",
            abilities if self.downloaded else "not pulled",
        )

    def line(self, widths: list[int]) -> Content:
        if not self.model:
            return Content.styled(shortened(f"  {self.remark}", sum(widths) + 2 * len(widths)), MUTED)
        usual = "" if self.model.can_chat and self.downloaded else MUTED
        styles = {1: "$text-warning" if self.model.cloud else usual, 5: "$text-success", 6: MUTED}
        cells = enumerate(aligned(self.cells, widths))
        return Content.assemble(*((cell, styles.get(column, usual)) for column, cell in cells))

    def details(self) -> str:
        if not (model := self.model):
            return self.remark
        abilities = ", ".join(model.abilities).replace("completion", "chat") or "chat"
        said = [f"{self.id.removesuffix(':latest')}: {abilities}.", self.remark]
        if not self.downloaded:
            said.append("It is not downloaded yet.")
        if model.cloud:
            said.append("A cloud model: it is metered, and your text goes to ollama.com.")
        if not model.can_chat:
            said.append("It cannot take a seat.")
        if held := self.held:
            context = f" with a context of {held.context:,}" if held.context else ""
            said.append(f"Loaded ({held.processor}, {size_words(held.size)}){context}{_until(held.expires)}.")
        return " ".join(filter(None, said))


@dataclass
class Shelf:
    """One host's models."""

    name: str
    provider: Provider
    entries: list[Entry] = field(default_factory=list)
    _installed: list[InstalledModel] | None = None

    def __post_init__(self) -> None:
        self.entries = [Entry(self.name, remark="Asking for its models…")]

    @property
    def title(self) -> str:
        place = (
            self.provider.endpoint.place if isinstance(self.provider, OllamaProvider) else "inside this app"
        )
        return f"{self.name} · {place}"

    async def read(self, *, only_loaded: bool = False) -> None:
        if not isinstance(host := self.provider, OllamaProvider):
            if not only_loaded:
                self.entries = await asyncio.to_thread(_embedded_entries)
            return
        try:
            if self._installed is None or not only_loaded:
                self._installed = sorted(await host.installed(), key=lambda model: model.name.lower())
            held = {full_name(model.name): model for model in await host.loaded()}
        except CouncilError as error:
            self._installed, self.entries = None, [Entry(self.name, remark=str(error))]
            return
        found = [Entry(self.name, model, held.get(full_name(model.name))) for model in self._installed]
        self.entries = found or [Entry(self.name, remark="No models yet. Press p to pull one.")]


def column_widths(entries: list[Entry], width: int) -> list[int]:
    """The abilities give way first, then the names."""
    rows = [HEADINGS, *(entry.cells for entry in entries if entry.model)]
    name, *middle, _ = (max(map(cell_len, column)) for column in zip(*rows, strict=True))
    room = width - sum(middle) - 2 * len(HEADINGS)
    name = max(min(name, room - _LEAST_ABILITIES_WIDTH), 8)
    return [name, *middle, max(room - name, 0)]


def aligned(cells: tuple[str, ...], widths: list[int]) -> list[str]:
    return [
        "  "
        + (cell.rjust(width) if column in _RIGHT_ALIGNED else set_cell_size(shortened(cell, width), width))
        for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
    ]


def _embedded_entries() -> list[Entry]:
    if reason := unavailable_reason():
        return [Entry("embedded", remark=reason)]
    entries = []
    for name in dict.fromkeys([DEFAULT_MODEL.id, *folders.downloaded_models()]):
        folder, here = folders.folder_of(name), folders.is_downloaded(name)
        model = InstalledModel(
            name,
            size=folders.weights_bytes(folder) if here else DEFAULT_MODEL.size,
            context=folders.context_of(folder) if here else DEFAULT_MODEL.context,
            abilities=("completion", "thinking") if folders.thinks(folder) else ("completion",),
        )
        entries.append(Entry("embedded", model, None, POOR_ADVISER * (name == DEFAULT_MODEL.id), here))
    return entries


def _until(expires: datetime | None) -> str:
    if expires is None or expires.tzinfo is None or (left := expires - datetime.now(UTC)) < timedelta(0):
        return ""
    return ", until it is unloaded" if left > _FOR_EVER else f", until {expires.astimezone():%H:%M}"
