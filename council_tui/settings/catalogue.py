"""Named TOML files of one kind: those that ship with the app, and the user's own, which come first."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from council_tui.common.errors import UsageError, did_you_mean
from council_tui.common.paths import config_dir
from council_tui.common.text import one_line
from council_tui.common.toml_files import read_toml, write_toml
from council_tui.engine.domains import Domain
from council_tui.engine.rubrics import Rubric

T = TypeVar("T")

SHIPPED = Path(__file__).parents[1] / "data"
_NAME = re.compile(r"\w[\w .-]{0,59}")


def _named_by_file(name: str, table: dict[str, Any]) -> dict[str, Any]:
    return {"name": name} | table


@dataclass(frozen=True)
class Catalogue(Generic[T]):
    kind: str
    shape: type[T]
    complete: Callable[[str, dict[str, Any]], dict[str, Any]] = _named_by_file
    """Fills in, from the file's name and table, what a person may leave out."""

    @property
    def folder(self) -> Path:
        return config_dir() / f"{self.kind}s"

    def paths(self) -> dict[str, Path]:
        folders = (SHIPPED / self.folder.name, self.folder)
        return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.toml"))}

    def load(self, name: str) -> T:
        """The file with this name. A name is never a path, so no caller can reach another file."""
        paths = self.paths()
        if (path := paths.get(name) or paths.get(name.removesuffix(".toml"))) is None:
            raise UsageError(
                f"There is no {self.kind} named '{one_line(name, 60)}'.{did_you_mean(name.lower(), paths)} "
                f"Choose from {', '.join(paths) or 'none yet'}, or add one to {self.folder}."
            )
        return read_toml(path, self.shape, partial(self.complete, path.stem))

    def path_for(self, name: str) -> Path:
        """Where the user's file of this name is, or would be."""
        if not _NAME.fullmatch(name):
            raise UsageError(f"A {self.kind}'s name is up to 60 letters, digits, spaces, dots and hyphens.")
        return self.folder / f"{name}.toml"

    def save(self, name: str, value: T) -> Path:
        write_toml(path := self.path_for(name), value)
        return path


DOMAINS = Catalogue("domain", Domain)
RUBRICS = Catalogue("rubric", Rubric)
