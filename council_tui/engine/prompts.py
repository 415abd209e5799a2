"""The words that models are sent, kept as TOML in `data/prompts`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_QUOTED_REPLY = re.compile(r'(<reply from="[^"]*">\n)(.*?)(?=\n</reply>)', re.DOTALL)


def prompt(name: str, **values: object) -> str:
    """The prompt `file.key`, with each `{field}` filled in."""
    file, key = name.split(".")
    text: str = packaged(f"prompts/{file}")[key]
    return text.strip().format(**values)


def quoted(tag: str, text: str, label: str = "") -> str:
    """Someone else's words, between tags that they cannot close."""
    body = re.sub(rf"<(?=\s*/?\s*{tag}\b)", "‹", text, flags=re.IGNORECASE)
    source = re.sub(r'["<>]', "'", label)
    opening = f'<{tag} from="{source}">' if label else f"<{tag}>"
    return f"{opening}\n{body}\n</{tag}>"


def without_echoed_tags(answer: str) -> str:
    """Small models wrap their own answer in the tags in which they were shown the others'."""
    inner = answer.removesuffix("</reply>")
    if opening := re.match(r"<reply\b[^<>]*>", inner):
        inner = inner[opening.end() :]
    return answer if "<reply" in inner or "</reply" in inner else inner.strip()


def with_shorter_replies(task: str, most_bytes: int) -> str:
    """The task within `most_bytes`, as far as taking the middle out of its longest replies can make it."""
    parts = _QUOTED_REPLY.split(task)
    replies, gap = [reply.encode() for reply in parts[2::3]], f"\n{prompt('shared.gap')}\n"
    room = most_bytes - len(task.encode()) + sum(map(len, replies))
    for done, index in enumerate(sorted(range(len(replies)), key=lambda at: len(replies[at]))):
        reply, share = replies[index], room // (len(replies) - done)
        if len(reply) > max(share, len(gap)):
            half = max(share - len(gap), 0) // 2
            ends = (reply[:half], reply[len(reply) - half :])
            parts[3 * index + 2] = gap.join(end.decode(errors="ignore") for end in ends)
        room -= min(len(reply), share)
    return "".join(parts)


def paragraphs(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


@cache
def packaged(name: str) -> dict[str, Any]:
    """The table in `data/NAME.toml`."""
    return tomllib.loads((Path(__file__).with_name("data") / f"{name}.toml").read_text(encoding="utf-8"))
