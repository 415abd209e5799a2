"""`council serve` with 5 and 50 councils at once: python -m benchmarks.serve

Each council is one seat on the scripted server. The baseline is a bare httpx process that reads the same
streams. CPU per token is the difference between long replies and short ones.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from statistics import median

import httpx
import psutil

from tests.scripted import Reply, ScriptedServer

LOADS = {5: 200, 50: 50}
"""Councils at once, each with its tokens a second."""
SHORT, SECONDS, RUNS = 10, 4, 5


def words(model: str, count: int) -> list[str]:
    return [f"{model}.{number} " for number in range(count)]


async def read_bare(url: str, streams: int) -> None:
    async def read(model: str) -> None:
        body = {"model": model, "messages": [{"role": "user", "content": "Count."}]}
        async with client.stream("POST", f"{url}/api/chat", json=body) as response:
            pieces = [json.loads(line)["message"]["content"] async for line in response.aiter_lines()]
        assert pieces

    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        before = time.process_time()
        await asyncio.gather(*(read(f"m{number}") for number in range(streams)))
        print(time.process_time() - before)


async def convene(url: str, councils: int, tokens: int) -> None:
    async def one(model: str) -> None:
        body = {"messages": [{"role": "user", "content": "Count."}], "roster": [f"ollama/{model}"]}
        events = map(json.loads, re.findall(r"(?m)^data: (.*)", (await client.post(url, json=body)).text))
        text = "".join(event["text"] for event in events if event["event"] == "token")
        if text != "".join(words(model, tokens)):
            raise SystemExit(f"The tokens of {model} did not arrive once and in order.")

    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        await asyncio.gather(*(one(f"m{number}") for number in range(councils)))


def measure(models: ScriptedServer, served: psutil.Process, url: str, councils: int, rate: int) -> None:
    def cpu_of_both(tokens: int) -> tuple[float, float]:
        for number in range(councils):
            models.script(f"m{number}", Reply(pieces=words(f"m{number}", tokens), delay=1 / rate))
        before = sum(served.cpu_times()[:2])
        asyncio.run(convene(url, councils, tokens))
        ours = sum(served.cpu_times()[:2]) - before
        bare = [sys.executable, "-m", __spec__.name, models.url, str(councils)]
        return ours, float(subprocess.check_output(bare))

    figures, memory = [], []
    for _ in range(RUNS):
        short, long = cpu_of_both(SHORT), cpu_of_both(SHORT + rate * SECONDS)
        figures.append(
            [(b - a) * 1e6 / (councils * rate * SECONDS) for a, b in zip(short, long, strict=True)]
        )
        memory.append(f"{served.memory_info().rss / 2**20:.1f}")
    ours, bare = map(median, zip(*figures, strict=True))
    print(
        f"{councils:2} councils x {rate:3} tokens/s: {ours:.0f} ms of CPU per 1,000 tokens, bare httpx "
        f"{bare:.0f}, ratio {ours / bare:.2f}. MB after each run: {', '.join(memory)}"
    )


def main() -> None:
    names = [f"m{number}" for number in range(max(LOADS))]
    with tempfile.TemporaryDirectory() as home, ScriptedServer(names) as models:
        environ = {"HOME": home, "PATH": os.environ["PATH"], "OLLAMA_BASE_URL": models.url}
        command = [sys.executable, "-m", "council_tui", "serve", "--port", "0"]
        with psutil.Popen(command, env=environ, stderr=subprocess.PIPE, text=True) as served:
            try:
                url = re.search(r"http\S+stream", served.stderr.readline())[0]
                models.script("m0", Reply(pieces=words("m0", SHORT)))
                asyncio.run(convene(url, 1, SHORT))
                print(f"After one short council: {served.memory_info().rss / 2**20:.1f} MB")
                for councils, rate in LOADS.items():
                    measure(models, served, url, councils, rate)
                print(f"At most {models.most_open_streams} streams were open at once.")
            finally:
                served.terminate()


if __name__ == "__main__":
    if sys.argv[1:]:
        asyncio.run(read_bare(sys.argv[1], int(sys.argv[2])))
    else:
        main()
