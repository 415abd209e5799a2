"""Where models are kept, and what their files say about them."""

import json
import os
import re
from pathlib import Path
from typing import Any

from council_tui.common.paths import data_dir, expanded
from council_tui.common.text import one_line
from council_tui.engine.provider import ProviderError

_HUB_ID = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", re.ASCII)


def models_dir() -> Path:
    return data_dir() / "models"


def is_local(model: str) -> bool:
    """Whether `model` names a folder of the user's, rather than a model on the hub."""
    return model.startswith((".", "~")) or Path(model).is_absolute() or _holds_model(Path(model))


def folder_of(model: str) -> Path:
    """Where the model is, or will be once it is downloaded."""
    if is_local(model):
        return expanded(model).absolute()
    if not _HUB_ID.fullmatch(model):
        raise ProviderError(
            f"'{one_line(model, 80)}' is not a Hugging Face id. Write owner/name, as in "
            "embedded/HuggingFaceTB/SmolLM2-360M-Instruct, or a folder, as in embedded/./my-model.",
            "no_model",
        )
    return models_dir() / model


def is_downloaded(model: str) -> bool:
    """Whether the model can run with no network. A download gets its folder's name only when whole."""
    try:
        return _holds_model(folder_of(model))
    except ProviderError:
        return False


def downloaded_models() -> list[str]:
    folders = (config.parent for config in models_dir().glob("[!.]*/[!.]*/config.json"))
    return sorted(f"{folder.parent.name}/{folder.name}" for folder in folders)


def require_runnable(model: str, file_names: list[str]) -> None:
    """Refuse a model that lacks a part, before it is fetched or loaded."""
    missing = [name for name in ("config.json", "tokenizer.json") if name not in file_names]
    if not any(name.endswith(".safetensors") for name in file_names):
        missing.append("safetensors weights")
    if missing:
        raise ProviderError(
            f"{one_line(model, 200)} has no {' and no '.join(missing)}. "
            "Choose a chat model in Hugging Face's own format, or run a GGUF model with Ollama.",
            "no_model",
        )


def check_folder(folder: Path) -> None:
    try:
        require_runnable(str(folder), [path.name for path in folder.iterdir()])
    except OSError as error:
        raise ProviderError(
            f"Cannot open the model folder {one_line(str(folder), 200)}: {error.strerror}. Check the path.",
            "no_model",
        ) from None


def context_of(folder: Path) -> int | None:
    size = _settings(folder / "config.json").get("max_position_embeddings")
    return size if isinstance(size, int) and size > 0 else None


def thinks(folder: Path) -> bool:
    template = _text(folder / "chat_template.jinja") or _text(folder / "tokenizer_config.json")
    return "<think>" in template


def weights_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*.safetensors") if path.exists())


def sampling_defaults(folder: Path) -> dict[str, Any]:
    """The sampling options that the model's publisher recommends."""
    settings = _settings(folder / "generation_config.json")
    keys = ("temperature", "top_p", "top_k", "repetition_penalty")
    return {key: settings[key] for key in keys if settings.get(key)}


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f}"


def _holds_model(folder: Path) -> bool:
    return os.path.isfile(folder / "config.json")  # noqa: PTH113 (pathlib raises on a name too long)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _settings(path: Path) -> dict[str, Any]:
    """Empty for a missing or damaged file: loading the model reports those that matter."""
    try:
        settings = json.loads(_text(path))
    except ValueError:
        return {}
    return settings if isinstance(settings, dict) else {}
