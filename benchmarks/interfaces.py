"""Each mode and each limit through every interface: python -m benchmarks.interfaces [WORK…]

Each cell is one fresh process against a scripted server that answers at once, start-up included.
"""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

COUNCIL = str(Path(sys.executable).with_name("council"))
WORDS = "the cache index query write table team load cost replica schema latency backup grows keeps".split()  # noqa: SIM905


@dataclass
class Work:
    mode: str = "roundtable"
    seats: int = 3
    rounds: int = 2
    question: int = 100
    reply: int = 2_000
    document: int = 0
    """The last three are characters."""


WORKS = {
    **{mode: Work(mode) for mode in ("roundtable", "conductor", "debate", "panel", "decision")},
    "question-100K": Work(question=100_000),
    "question-1M": Work(question=999_000),
    "question-over": Work(question=10_000_000),
    "seats-16": Work("debate", seats=16),
    "rounds-20": Work("debate", rounds=20),
    "document-500K": Work(document=500_000),
    "document-5M": Work(document=5_000_000),
    "reply-190K": Work(seats=1, reply=190_000),
    "reply-1.9M": Work(seats=1, reply=1_900_000),
}


def prose(characters: int) -> str:
    words = random.Random(characters).choices(WORDS, k=characters // 5)
    return "\n\n".join(" ".join(words[at : at + 60]) for at in range(0, len(words), 60))[:characters]


def filled(schema: dict) -> object:
    """A valid reply for a judge or a voice."""
    if "properties" in schema:
        return {key: filled(inner) for key, inner in schema["properties"].items()}
    return schema["enum"][-1] if "enum" in schema else "It may work." if schema["type"] == "string" else 7


def replier(work: Work):
    from tests.scripted import Reply

    text, chance = prose(work.reply), random.Random(0)

    def reply(received):
        body = json.dumps(filled(received.schema)) if received.schema else text
        ending = "" if received.schema else f"\n\nPosition: {chance.randrange(10**6)} replicas"
        return Reply(body + ending, pieces=min(len(body) // 4, 2_000), usage=(100, 100))

    return reply


def options_of(work: Work) -> dict:
    seats = [f"ollama/m{number % 8 + 1}" for number in range(work.seats)]
    return {"seats": seats, "mode": work.mode} | ({"rounds": work.rounds} if work.mode == "debate" else {})


async def through_python(work: Work, question: str, attach: list[str]) -> None:
    import council_tui

    await council_tui.ask(question, **options_of(work), attach=attach)


async def through_screen(work: Work, question: str, attach: list[str]) -> None:
    from council_tui.documents.loading import load
    from tests.driving import using

    options = options_of(work)
    async with using(*options.pop("seats"), **options) as user:
        controller = user.app.controller
        controller.documents = tuple([await load(path) for path in attach])
        done = await controller.run(controller.job(question))
        await user.settle()
    sys.exit(done.status != "ok")


def through_http(
    work: Work, question: str, attach: list[str], environ: dict
) -> tuple[subprocess.Popen, bool]:
    import httpx

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen([COUNCIL, "serve", f"--port={port}"], env=environ, stderr=subprocess.DEVNULL)
    body = options_of(work) | {"messages": [{"role": "user", "content": question}]}
    body["roster"] = [{"provider": "ollama", "model": seat.split("/")[1]} for seat in body.pop("seats")]
    body["documents"] = [{"name": "notes.txt", "text": Path(path).read_text()} for path in attach]
    with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=None, trust_env=False) as client:
        time.sleep(0.5)
        events = client.post(f"http://127.0.0.1:{port}/api/council/stream", json=body).text
    process.terminate()
    return process, "event: round_done" in events


def measure(name: str, interface: str, home: Path, url: str) -> str:
    work, question, document = WORKS[name], home / "question", home / "notes.txt"
    attach = [str(document)] * bool(work.document)
    environ = {"HOME": tempfile.mkdtemp(dir=home), "PATH": os.environ["PATH"], "OLLAMA_BASE_URL": url}
    answered = None
    if interface == "HTTP":
        process, answered = through_http(work, question.read_text(), attach, environ)
    else:
        command = [sys.executable, "-m", __spec__.name, "--as", interface, name, *attach]
        if interface == "council ask":
            options = options_of(work)
            flags = [f"--model={seat}" for seat in options.pop("seats")] + [f"--attach={at}" for at in attach]
            command = [COUNCIL, "ask", "-", *flags, *(f"--{key}={value}" for key, value in options.items())]
        with question.open() as stdin:
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen(command, env=environ, stdin=stdin, **quiet)
    peak = watch_memory(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    ending = "" if answered or (answered is None and status == 0) else ", no result"
    return f"{usage.ru_utime + usage.ru_stime:.2f} s, {peak} MB{ending}"


def watch_memory(pid: int) -> int:
    """The process's own peak, read until it ends: its resource usage would count ours, from before exec."""
    peak = 0
    while lines := [line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if "VmHWM" in line]:
        peak = int(lines[0].split()[1]) // 1024
        time.sleep(0.005)
    return peak


def main(names: list[str]) -> None:
    from tests.scripted import ScriptedServer

    interfaces = ("Screen", "council ask", "Python", "HTTP")
    print(f"| Work | {' | '.join(interfaces)} |\n|{'---|' * 5}")
    for name in names or WORKS:
        with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server:
            for model in list(server.models):
                server.add_model(model, context=1_000_000)
                server.script(model, replier(WORKS[name]))
            Path(folder, "question").write_text(f"How many replicas? {prose(WORKS[name].question)}")
            Path(folder, "notes.txt").write_text(prose(WORKS[name].document))
            cells = (measure(name, each, Path(folder), server.url) for each in interfaces)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--as"]:
        through = through_screen if sys.argv[2] == "Screen" else through_python
        asyncio.run(through(WORKS[sys.argv[3]], sys.stdin.read(), sys.argv[4:]))
    else:
        main(sys.argv[1:])
