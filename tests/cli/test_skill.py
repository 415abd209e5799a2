"""The agent skill: its format, its commands, and the fields that it tells an agent to read."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.running import environment, events_in
from tests.decision.scripts import voice

SKILL = Path(__file__).parents[2] / "skills/council/SKILL.md"
TEXT = SKILL.read_text()
COMMANDS = re.findall(r"```sh\n(.*?)```", TEXT, re.DOTALL)
FIELDS = {mode: re.findall(r"`(\w+)", row) for mode, row in re.findall(r"\| `(\w+)` \| (.*) \|", TEXT)}


def any_part(received):
    if not received.schema:
        return "The team knows it.\n\nPosition: Use Postgres"
    if "stance" in (asked := received.schema["properties"]):
        return voice(70)
    sheets = {
        label: dict.fromkeys(each["properties"], 7) | {"reason": "Fair."} for label, each in asked.items()
    }
    return json.dumps(sheets)


@pytest.fixture
def shell(server, monkeypatch, tmp_path):
    for model in ("llama3.2", "qwen2.5", "claude-sonnet-4-6"):
        server.script(model, any_part)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key-for-tests")
    variables = environment(PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def run(command):
        script = f"set -o pipefail; git() {{ echo '+ retries = 99'; }}\n{command}"
        done = subprocess.run(["bash", "-c", script], cwd=tmp_path, env=variables, capture_output=True)
        return done.returncode, {each["event"]: each for each in events_in(done.stdout)}

    return run


def test_it_has_the_front_matter_of_an_agent_skill():
    front = dict(line.split(": ", 1) for line in TEXT.split("---\n")[1].splitlines())
    assert front["name"] == SKILL.parent.name
    assert 0 < len(front["description"]) <= 1024 and len(front["compatibility"]) <= 500
    assert not any(": " in value for value in front.values()), "YAML would need quotes."


def test_its_first_command_stops_at_the_gate_with_the_promised_fields(server, shell):
    status, events = shell(COMMANDS[0])
    assert (status, server.chats) == (3, [])
    assert {"seats", "hosts", "likely_usd", "worst_case_usd"} <= set(events["cost_gate"])


@pytest.mark.parametrize(
    "command",
    [*COMMANDS[1:], "council ask Why? --mode conductor -m ollama/llama3.2 --json"],
    ids=range(len(COMMANDS)),
)
def test_each_other_command_gives_the_promised_result(shell, command):
    status, events = shell(command)
    assert status == 0
    assert {"attendance", *FIELDS[events["round_done"]["mode"]]} <= set(events["round_done"]["result"])
