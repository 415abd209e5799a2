"""Several language models deliberate on your question. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING

from council_tui.common.version import VERSION

__version__ = VERSION

__all__ = [
    "Asking",
    "Audit",
    "ConductorResult",
    "CouncilError",
    "DebateResult",
    "DecisionResult",
    "Delta",
    "Domain",
    "Estimate",
    "Finish",
    "ModelInfo",
    "NoResult",
    "PanelResult",
    "Prediction",
    "PredictionLog",
    "Price",
    "Provider",
    "ProviderError",
    "Refused",
    "Request",
    "Retention",
    "RoundtableResult",
    "Seat",
    "StorageError",
    "Usage",
    "UsageError",
    "Voice",
    "ask",
    "audit",
    "brier",
    "deliberate",
    "events",
    "make_prediction",
    "resolve",
    "similarity",
]

if TYPE_CHECKING:
    from council_tui.api.asking import Asking, ask, deliberate
    from council_tui.api.own_provider import Provider
    from council_tui.common.errors import CouncilError, StorageError, UsageError
    from council_tui.engine import events
    from council_tui.engine.convergence.measure import similarity
    from council_tui.engine.convergence.standings import DebateResult
    from council_tui.engine.decision.result import DecisionResult
    from council_tui.engine.domains import Domain, Voice
    from council_tui.engine.events import Estimate
    from council_tui.engine.gate import Refused
    from council_tui.engine.mode import NoResult
    from council_tui.engine.modes.conductor import ConductorResult
    from council_tui.engine.modes.roundtable import RoundtableResult
    from council_tui.engine.panel.result import PanelResult
    from council_tui.engine.prices import Price, Usage
    from council_tui.engine.provider import Delta, Finish, ModelInfo, ProviderError, Request, Retention
    from council_tui.engine.seats import Seat
    from council_tui.predictions import (
        Audit,
        Prediction,
        PredictionLog,
        audit,
        brier,
        make_prediction,
        resolve,
    )
else:
    _HOMES = {
        "api.asking": "Asking ask deliberate",
        "api.own_provider": "Provider",
        "common.errors": "CouncilError StorageError UsageError",
        "engine.convergence.measure": "similarity",
        "engine.convergence.standings": "DebateResult",
        "engine.decision.result": "DecisionResult",
        "engine.domains": "Domain Voice",
        "engine.events": "Estimate",
        "engine.gate": "Refused",
        "engine.mode": "NoResult",
        "engine.modes.conductor": "ConductorResult",
        "engine.modes.roundtable": "RoundtableResult",
        "engine.panel.result": "PanelResult",
        "engine.prices": "Price Usage",
        "engine.provider": "Delta Finish ModelInfo ProviderError Request Retention",
        "engine.seats": "Seat",
        "predictions": "Audit Prediction PredictionLog audit brier make_prediction resolve",
    }

    def __getattr__(name: str) -> object:
        """Nothing is loaded before it is used, since every command imports this file."""
        if name == "events":
            return import_module("council_tui.engine.events")
        for home, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f"council_tui.{home}"), name)
        raise AttributeError(f"module 'council_tui' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
