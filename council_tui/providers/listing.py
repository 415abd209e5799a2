"""A hosted provider's own list of models."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from council_tui.common.text import one_line
from council_tui.engine.prices import Price
from council_tui.providers.endpoints import is_rate
from council_tui.providers.exchange import count
from council_tui.providers.failures import MISSHAPEN
from council_tui.providers.framing import Event
from council_tui.providers.transport import Transport

_MOST_PAGES = 50
_CONTEXT_FIELDS = (
    "max_input_tokens",
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
)
_RETIREMENT_FIELDS = ("shutdown_date", "retires_at", "expiration_date")
_RATE_FIELDS = {
    "input": "prompt",
    "output": "completion",
    "cached": "input_cache_read",
    "cache_write": "input_cache_write",
}


@dataclass(frozen=True)
class Listed:
    """What the list says of one model. None is what it does not say."""

    names_price: bool = False
    price: Price | None = None
    """None although `names_price`, when what the list gives is no real price."""
    context: int | None = None
    most_output: int | None = None
    thinks: bool = False
    adaptive_thinking: bool | None = None
    thinking_off: str | None = None
    """The type of thinking that switches it off. Empty when none does."""
    takes_schema: bool | None = None
    takes_pdf: bool | None = None
    retires: str = ""


async def read_listing(transport: Transport) -> dict[str, Listed]:
    endpoint = transport.endpoint
    query = {"limit": "1000"} if endpoint.protocol == "anthropic" else {}
    models: dict[str, Listed] = {}

    def read_page(page: Any) -> str | None:
        known = len(models)
        for entry in page if isinstance(page, list) else page["data"] or ():
            if isinstance(entry, dict) and isinstance(name := entry.get("id"), str) and one_line(name):
                models[one_line(name).removeprefix(endpoint.dialect.id_prefix)] = _listed(
                    entry, endpoint.name
                )
        more = isinstance(page, dict) and page.get("has_more") and len(models) > known
        return str(page.get("last_id") or next(reversed(models))) if more else None

    for _ in range(_MOST_PAGES):
        if not (last := await transport.fetch(f"/models?{urlencode(query)}".rstrip("?"), read_page)):
            break
        query["after_id"] = last
    return models


def _listed(entry: Event, host: str) -> Listed:
    pricing, parameters = entry.get("pricing"), entry.get("supported_parameters")
    names_price = isinstance(pricing, dict) and ("prompt" in pricing or "completion" in pricing)
    parameters = parameters if isinstance(parameters, list) else None
    retires = next(filter(None, map(entry.get, _RETIREMENT_FIELDS)), "")
    switches = {name: _supported(entry, "thinking", "types", name) for name in ("disabled", "between_tools")}
    return Listed(
        names_price=names_price,
        price=_price(entry["pricing"], f"the model list of {host}") if names_price else None,
        context=next(filter(None, (count(entry, name) for name in _CONTEXT_FIELDS)), None),
        most_output=count(entry, "max_tokens")
        or count(entry.get("top_provider"), "max_completion_tokens")
        or None,
        thinks="reasoning" in (parameters or ()) or switches["disabled"] is False,
        adaptive_thinking=_supported(entry, "thinking", "types", "adaptive"),
        thinking_off=None if switches["disabled"] is None else next(filter(switches.get, switches), ""),
        takes_schema="structured_outputs" in parameters
        if parameters
        else _supported(entry, "structured_outputs"),
        takes_pdf=_supported(entry, "pdf_input"),
        retires=one_line(retires)[:10] if isinstance(retires, str) else "",
    )


def _supported(entry: Any, *capability: str) -> bool | None:
    for step in ("capabilities", *capability, "supported"):
        entry = entry.get(step) if isinstance(entry, dict) else None
    return entry if isinstance(entry, bool) else None


def _price(pricing: Event, source: str) -> Price | None:
    """Zero is how lists write "varies" as well as "free", and a fee per request fits no price per token."""
    try:
        price, tiers = _rates(pricing), []
        for override in pricing.get("overrides") or ():
            tiers.append((count(override, "min_prompt_tokens"), _rates(pricing | override)))
        if price.free or Decimal(str(pricing.get("request") or 0)):
            return None
    except MISSHAPEN:
        return None
    # An override that does not depend on length, as one by the hour, may apply to any call.
    rising, dearest = [], price
    for start, rates in sorted(tiers, key=lambda tier: tier[0]):
        dearest = max(dearest, rates, key=lambda each: each.input + each.output)
        if start:
            rising.append((start - 1, dearest))
        else:
            price = dearest
    return replace(price, source=source, tiers=tuple(rising))


def _rates(pricing: Event) -> Price:
    rates: dict[str, Any] = {
        name: Decimal(str(pricing[field])) * 1_000_000
        for name, field in _RATE_FIELDS.items()
        if pricing.get(field) is not None
    }
    if not all(map(is_rate, rates.values())):
        raise ValueError("not a price")
    return Price(**rates)
