"""A provider on Chat Completions, Responses or Messages, with its model list and its prices."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from council_tui.engine.prices import Price
from council_tui.engine.provider import ModelInfo, Request
from council_tui.providers.anthropic import AnthropicExchange
from council_tui.providers.base import HttpProvider
from council_tui.providers.cached import Cached
from council_tui.providers.chat import ChatExchange
from council_tui.providers.dialects import Dialect, name_says
from council_tui.providers.endpoints import Endpoint
from council_tui.providers.exchange import Exchange, put
from council_tui.providers.list_prices import Published, look_up
from council_tui.providers.listing import Listed, read_listing
from council_tui.providers.queueing import Ticket
from council_tui.providers.responses import ResponsesExchange

_EXCHANGES: dict[str, Callable[[Request, Dialect, Listed], Exchange]] = {
    "chat": ChatExchange,
    "responses": ResponsesExchange,
    "anthropic": AnthropicExchange,
}
_LISTING_SECONDS = 3600


class HostedProvider(HttpProvider):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._listing = Cached(lambda: read_listing(self._transport), _LISTING_SECONDS)
        self._published: dict[str, Published] = {}
        self._quoted: dict[str, Price | None] = {}
        """The price that the cost gate was given for each model."""

    async def models(self) -> Sequence[ModelInfo]:
        names = [name for name in await self._listing.fresh() if not name_says("not_for_chat", name)]
        await self._look_up(names)
        return [self._info(name) for name in names]

    async def describe(self, model: str) -> ModelInfo:
        await asyncio.gather(self._listing.soon(), self._look_up([model]))
        info = self._info(model)
        self._quoted[model] = info.price
        return info

    async def aclose(self) -> None:
        await self._listing.aclose()
        await super().aclose()

    async def _prepare(self, request: Request) -> tuple[Exchange, Ticket]:
        model, protocol, dialect = request.seat.model, self.endpoint.protocol, self.endpoint.dialect
        exchange = _EXCHANGES[protocol](request, dialect, self._listed(model) or Listed())
        price = self._quoted.get(model)
        # A router lists one price for a model, and may send the call to a host that charges several times it.
        if dialect.ceiling_field and protocol == "chat" and price and not price.free:
            top = price.tiers[-1][1] if price.tiers else price
            ceiling = {"prompt": float(top.input), "completion": float(top.output)}
            put(exchange.body, {dialect.ceiling_field: ceiling})
        return exchange, Ticket()

    async def _model_names(self) -> Iterable[str]:
        return await self._listing.soon() or ()

    async def _look_up(self, models: list[str]) -> None:
        if not self.endpoint.is_free() and (new := [name for name in models if name not in self._published]):
            found = await asyncio.to_thread(look_up, self.endpoint, new)
            self._published.update(found)

    def _listed(self, model: str) -> Listed | None:
        listing = self._listing.value or {}
        return listing.get(model) or listing.get(f"{model}:latest")

    def _info(self, model: str) -> ModelInfo:
        endpoint, dialect = self.endpoint, self.endpoint.dialect
        listed, published = self._listed(model) or Listed(), self._published.get(model, Published())
        cloud = name_says("cloud", model)
        takes_pdf = dialect.takes_pdf or endpoint.protocol != "chat"
        return ModelInfo(
            model,
            host=endpoint.place,
            price=endpoint.known_price(cloud=cloud)
            or (listed.price if listed.names_price else published.price),
            retention=endpoint.retention(model, cloud=cloud),
            context=listed.context or published.context,
            most_output=listed.most_output,
            thinks=listed.thinks or name_says("thinks", model),
            takes_pdf=takes_pdf and listed.takes_pdf is not False,
            routes_zero_retention=bool(dialect.with_zero_retention) and endpoint.protocol == "chat",
            safe_fallback=endpoint.safe_fallback,
            listed=self._listing.value is None or self._listed(model) is not None,
            summary=f"retires {listed.retires}" if listed.retires else "",
        )
