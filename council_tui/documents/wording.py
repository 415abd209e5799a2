"""What seats are told about attached documents, from the packaged `wording.toml`."""

import pkgutil
import tomllib

WORDING: dict[str, str] = tomllib.loads((pkgutil.get_data(__package__, "wording.toml") or b"").decode())
