import json
import threading

import pytest

from council_tui.providers.embedded import download
from council_tui.ui.screens import gate
from tests.providers import embedded_hub
from tests.scripted import Reply


@pytest.fixture(autouse=True)
def quick_keys(monkeypatch):
    monkeypatch.setattr(gate, "QUIET_SECONDS", 0)


@pytest.fixture(autouse=True)
def patient_suggestions(monkeypatch):
    """So that a busy machine shows the same words as an idle one."""
    monkeypatch.setattr("council_tui.ui.workbench.missing._SUGGESTION_SECONDS", 10)


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """A scripted hub that serves the default model, on a machine where it could run."""
    monkeypatch.setattr(embedded_hub, "MODEL", download.DEFAULT_MODEL.id)
    monkeypatch.setattr(download, "find_spec", lambda name: object())
    scripted = embedded_hub.ScriptedHub()
    monkeypatch.setenv("HF_ENDPOINT", scripted.url)
    for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    yield scripted
    scripted.close()


@pytest.fixture
def slow_pull(server):
    """Every pull stops a quarter of the way through."""
    step = {"status": "pulling 6a07", "digest": "sha256:6a07", "total": 2 * 10**9, "completed": 5 * 10**8}
    server.script("/api/pull", Reply(raw=[json.dumps(step) + "\n"], hold=threading.Event()))
