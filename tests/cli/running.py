"""The `council` command in a process of its own, as a shell would run it."""

import json
import os
import subprocess
import sys
import time

COMMAND = [sys.executable, "-m", "council_tui"]


def environment(**more):
    # Unbuffered output would hide a missing flush, and the developer's token would lock the tests out.
    unwanted = ("PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "COUNCIL_TOKEN", "COUNCIL_ALLOWED_HOSTS")
    return {name: value for name, value in os.environ.items() if name not in unwanted} | more


def council(*arguments, stdin=b"", **variables):
    done = subprocess.run(
        [*COMMAND, *arguments], input=stdin, capture_output=True, env=environment(**variables), timeout=60
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr
    return done


def started(*arguments, **streams):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([*COMMAND, *arguments], env=environment(), **pipes | streams)


def seats(*models):
    return [word for model in models for word in ("-m", model if "/" in model else f"ollama/{model}")]


def events_in(output):
    return [json.loads(line) for line in output.splitlines()]


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


def meter(server, monkeypatch):
    """Make `compat` a provider that charges $1 and $2 for a million tokens."""
    monkeypatch.setenv("OPENAI_COMPAT_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_IN", "1")
    monkeypatch.setenv("OPENAI_COMPAT_PRICE_OUT", "2")
