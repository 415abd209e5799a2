"""Vendors' list prices, from the data bundled with genai-prices. Loading it is slow: use a thread."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from council_tui.engine.prices import Price
from council_tui.providers.endpoints import Endpoint

_RATE_FIELDS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")


@dataclass(frozen=True)
class Published:
    price: Price | None = None
    context: int | None = None


def look_up(endpoint: Endpoint, models: Iterable[str]) -> dict[str, Published]:
    """By the provider's name, else its address. A model's name alone says nothing of who bills for it."""
    from genai_prices.data_snapshot import get_snapshot

    vendors = get_snapshot().providers
    matches = [
        *(each for each in vendors if each.id == endpoint.name),
        *(each for each in vendors if each.id == endpoint.dialect.price_list),
        *(each for each in vendors if re.match(each.api_pattern, endpoint.base_url)),
    ]
    found = {name: matches[0].find_model(name.lower(), all_providers=vendors) for name in models if matches}
    return {
        name: Published(_dearest_today(model), model.context_window)
        if (model := found.get(name))
        else Published()
        for name in models
    }


def _dearest_today(model: Any) -> Price | None:
    """Some rates change by the hour, and a cap must hold at any of them."""
    now = datetime.now(UTC)
    prices = [_price(model.get_prices(now + timedelta(hours=hours))) for hours in range(0, 24, 3)]
    known = [price for price in prices if price and not price.free]
    dearest = max(known, key=lambda price: price.input + price.output, default=None)
    return dearest and replace(dearest, source=f"list price of {model.id}")


def _price(published: object) -> Price | None:
    rates = [getattr(published, name, None) for name in _RATE_FIELDS]
    # A fee for each request fits no price per token.
    if rates[0] is None or rates[1] is None or getattr(published, "requests_kcount", None):
        return None
    starts = sorted({tier.start for rate in rates for tier in getattr(rate, "tiers", ())})
    return replace(_above(0, rates), tiers=tuple((start, _above(start, rates)) for start in starts))


def _above(tokens: int, rates: list[Any]) -> Price:
    def flat(rate: Any) -> Any:
        if rate is None or isinstance(rate, Decimal):
            return rate
        return next((tier.price for tier in reversed(rate.tiers) if tier.start <= tokens), rate.base)

    return Price(*map(flat, rates))
