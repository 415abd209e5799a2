"""The words that models are sent, kept as TOML in `data/prompts`."""

import re
import tomllib
from functools import cache
from pathlib import Path

DATA = Path(__file__).with_name("data")


def prompt(name: str, **values: object) -> str:
    """The prompt `file.key`, with each `{field}` filled in."""
    file, key = name.split(".")
    return _prompts(file)[key].strip().format(**values)


def quoted(tag: str, text: str, label: str = "") -> str:
    """Someone else's words, between tags that they cannot close."""
    body = re.sub(rf"<(?=\s*/?\s*{tag}\b)", "‹", text, flags=re.IGNORECASE)
    source = re.sub(r'["<>]', "'", label)
    opening = f'<{tag} from="{source}">' if label else f"<{tag}>"
    return f"{opening}\n{body}\n</{tag}>"


def paragraphs(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


@cache
def _prompts(file: str) -> dict[str, str]:
    return tomllib.loads((DATA / "prompts" / f"{file}.toml").read_text(encoding="utf-8"))
