"""`council serve` in a process of its own."""

import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.cli.running import council, started, wait_until
from tests.scripted import Reply
from tests.serve.calling import STREAM, body, events_in

MANUAL = Path(__file__).parents[2] / "docs/http.md"
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")


@contextmanager
def served():
    with started("serve", "--port", "0") as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline().decode())[0]
        finally:
            process.terminate()


def curl(changes):
    """The events from the manual's first command."""
    command = re.search(r"^curl -N .*?'$(?=\n```)", MANUAL.read_text(), re.MULTILINE | re.DOTALL)[0]
    with served() as (_, url):
        for old, new in {"http://127.0.0.1:8800": url, "curl": "curl --noproxy '*'", **changes}.items():
            assert old in command
            command = command.replace(old, new)
        return events_in(subprocess.run(command, shell=True, capture_output=True, text=True).stdout)


@needs_curl
def test_the_manuals_command_works(server):
    for model in ("llama3.2", "qwen2.5"):
        server.script(model, "Red.\n\nPosition: Red")
    assert curl({})[-2]["result"]["ending"] == "converged"


@needs_curl
def test_the_manuals_command_streams_from_real_ollama(real_ollama):
    short = '"rounds": 1, "max_tokens": 20, "mode"'
    events = curl({"llama3.2": "smollm2:135m", "qwen2.5": "smollm2:135m", '"mode"': short})
    assert {each["pid"] for each in events if each["event"] == "token"} == {"p1", "p2"}
    assert events[-1]["status"] == "ok"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_server_stops_the_models_and_sends_done(server, stop):
    server.script("m1", Reply("More. ", endless="text", delay=0.01))
    with served() as (process, url):
        with httpx.stream("POST", url + STREAM, json=body(), trust_env=False, timeout=20) as response:
            wait_until(lambda: server.open_streams)
            process.send_signal(stop)
            assert events_in(response.read().decode())[-1]["status"] == "cancelled"
        assert process.communicate(timeout=20)[1] == b""
    wait_until(lambda: server.open_streams == 0)


def test_it_refuses_to_start_in_the_open_or_on_a_bad_port(server):
    # The address is one reserved for documentation, so nothing could listen on it.
    for variables, said in (
        ({"HOST": "192.0.2.1"}, "COUNCIL_TOKEN"),
        ({"PORT": "http"}, "PORT is 'http'"),
        ({"PORT": str(server.port)}, "already in use"),
    ):
        done = council("serve", **variables)
        assert done.returncode == 2 and said in done.stderr
