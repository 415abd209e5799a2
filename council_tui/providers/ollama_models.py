"""What an Ollama server says of its models."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from council_tui.common.text import one_line
from council_tui.providers.dialects import name_says
from council_tui.providers.exchange import count
from council_tui.providers.framing import Event


def full_name(model: str) -> str:
    """The one spelling of a model: `M1` and `m1:latest` are the same."""
    return (model if ":" in model.rpartition("/")[2] else f"{model}:latest").lower()


@dataclass(frozen=True)
class InstalledModel:
    name: str
    size: int = 0
    """Bytes on disk."""
    parameters: str = ""
    quantisation: str = ""
    context: int | None = None
    abilities: tuple[str, ...] = ()
    """Ollama's own words, as `completion`, `thinking` or `embedding`. Empty when it does not say."""
    cloud: bool = False

    @classmethod
    def read(cls, name: str, entry: Event) -> "InstalledModel":
        """From an entry of `/api/tags`, or the answer of `/api/show`."""
        details, info = entry.get("details") or {}, entry.get("model_info") or {}
        return cls(
            one_line(name),
            size=count(entry, "size"),
            parameters=one_line(details.get("parameter_size") or "", 20),
            quantisation=one_line(details.get("quantization_level") or "", 20),
            context=count(info, f"{info.get('general.architecture')}.context_length") or None,
            abilities=tuple(one_line(ability, 20) for ability in entry.get("capabilities") or ()),
            cloud=bool(entry.get("remote_host")) or name_says("cloud", name),
        )

    def completed_by(self, other: "InstalledModel | None") -> "InstalledModel":
        return (
            replace(self, **{k: v for k, v in vars(other).items() if not getattr(self, k)}) if other else self
        )

    @property
    def can_chat(self) -> bool:
        return "completion" in self.abilities if self.abilities else not name_says("not_for_chat", self.name)


@dataclass(frozen=True)
class LoadedModel:
    name: str
    size: int
    """Bytes in memory."""
    gpu_share: float
    """From 0, all on the CPU, to 1."""
    context: int | None
    expires: datetime | None

    @classmethod
    def read(cls, name: str, entry: Event) -> "LoadedModel":
        size, expires = count(entry, "size"), None
        with suppress(ValueError):
            expires = datetime.fromisoformat(entry.get("expires_at") or "")
        share = min(1, count(entry, "size_vram") / size) if size else 0
        return cls(one_line(name), size, share, count(entry, "context_length") or None, expires)

    @property
    def processor(self) -> str:
        """`GPU`, `CPU` or `60% GPU`."""
        return {0.0: "CPU", 1.0: "GPU"}.get(
            self.gpu_share
        ) or f"{min(max(self.gpu_share, 0.01), 0.99):.0%} GPU"


@dataclass(frozen=True)
class PullProgress:
    status: str
    completed: int
    total: int
    """Bytes, over all the layers that are known so far."""


def entries(answer: Any) -> list[tuple[str, Event]]:
    """The names and entries of `/api/tags` or `/api/ps`."""
    return [(entry.get("name") or entry["model"], entry) for entry in answer["models"] or ()]
