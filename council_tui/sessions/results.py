"""A result in progress is saved as what changed, since each update repeats nearly all of the last."""

from collections.abc import Mapping
from typing import Any

Fields = Mapping[str, Any]


def changes(before: Fields, after: Fields) -> dict[str, Any]:
    """`set` has the changed fields. For a list, `keep` says how many of its old items precede those set."""
    changed, keep = {}, {}
    for name, value in after.items():
        if name in before and before[name] == value:
            continue
        old = before.get(name)
        if isinstance(old, tuple) and isinstance(value, tuple):
            differing = (index for index, (a, b) in enumerate(zip(old, value, strict=False)) if a != b)
            keep[name] = next(differing, min(len(old), len(value)))
            value = value[keep[name] :]
        changed[name] = value
    return {"set": changed, "keep": keep, "unset": [name for name in before if name not in after]}


def changed_by(before: Fields, change: Fields) -> dict[str, Any]:
    after = {name: value for name, value in before.items() if name not in change["unset"]} | change["set"]
    for name, count in dict(change["keep"]).items():
        after[name] = before[name][:count] + after[name]
    return dict(after)
