"""How hosts and model families differ, read from dialects.toml when first needed."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from council_tui.engine.provider import Retention


@dataclass(frozen=True)
class Dialect:
    hosts: Sequence[str] = ()
    names: Sequence[str] = ()
    """The providers that speak it wherever their base URL points."""
    retention: Retention = "unknown"
    price_list: str = ""
    """Its name in genai-prices, where neither the provider's name nor its URL finds it."""
    id_prefix: str = ""
    """What its model list puts before each name."""

    always: Mapping[str, Any] = field(default_factory=dict)
    """Fields for every call on OpenAI's two protocols."""

    # The rest concern Chat Completions alone. A dot in a field's name nests it.
    limit_field: str = "max_tokens"
    seed_field: str = "seed"
    effort_field: str = "reasoning_effort"
    thinking_field: str = ""
    """A switch, `enabled` or `disabled`, apart from the effort."""
    ceiling_field: str = ""
    """Where a router is told the most that a million tokens may cost."""
    extras_field: str = ""
    """An object in a chunk that may hold `usage` or `error`."""
    schemas: Literal["json_schema", "json_object"] = "json_schema"
    asks_for_usage: bool = True
    reports_cost: bool = False
    """Whether `usage.cost` is the charge in US dollars."""
    takes_pdf: bool = False
    cache_marks: Sequence[str] = ()
    """Beginnings of the names of the models that cache a prompt only when it is marked."""
    with_schema: Mapping[str, Any] = field(default_factory=dict)
    with_zero_retention: Mapping[str, Any] = field(default_factory=dict)


@cache
def dialects() -> dict[str, Dialect]:
    return {name: Dialect(**table) for name, table in _data()["dialects"].items()}


def dialect_for(name: str, host: str) -> Dialect:
    known = dialects().values()
    matches = [each for each in known if host in each.hosts] or [each for each in known if name in each.names]
    return matches[0] if matches else dialects()["generic"]


def name_says(trait: Literal["thinks", "kept_30_days", "cloud", "not_for_chat"], model: str) -> bool:
    return re.search(_data()["models"][trait], model.lower()) is not None


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
