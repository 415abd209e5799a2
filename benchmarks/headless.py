"""`council ask` beside `llm` with its Ollama plugin: python -m benchmarks.headless [--llm PATH]

Both read one scripted server, in turn, each in a fresh home. Without --llm, it is installed in a
temporary environment.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import venv
from collections import defaultdict
from pathlib import Path
from statistics import median

from tests.scripted import Reply, ScriptedServer

SHORT, LONG = 20, 5_020
TOKEN_SECONDS = 0.001
SCRIPTS = Path(sys.executable).parent


def install_llm(folder: Path) -> str:
    venv.create(folder, with_pip=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "llm", "llm-ollama"], check=True)
    return str(folder / "bin/llm")


def measure(command: list[str], environ: dict[str, str], server: ScriptedServer, tokens: int):
    """Seconds to the first word, and the whole process's CPU seconds."""
    words = [f"w{number} " for number in range(tokens)]
    server.script("m1", Reply(pieces=words, delay=TOKEN_SECONDS))
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=environ, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        output = process.stdout.read(1)
        first = time.perf_counter() - started
        output += process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    if output.decode().split() != "".join(words).split():
        sys.exit(f"{command[0]} did not print the reply: {output[:200]!r}")
    return first, usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm", help="the path of an llm command that has llm-ollama")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, ScriptedServer(["m1"]) as server:
        commands = {
            "council ask": [str(SCRIPTS / "council"), "ask", "Count.", "-m", "ollama/m1"],
            "llm": [args.llm or install_llm(Path(home, "llm")), "-m", "ollama/m1:latest", "Count."],
        }
        environ = {"HOME": home, "PATH": os.environ["PATH"], "OLLAMA_HOST": server.url}
        for command in commands.values():  # Compiles the bytecode, and makes llm's database.
            measure(command, environ, server, SHORT)
        figures = defaultdict(list)
        for _ in range(args.runs):
            for name, command in commands.items():
                first, short_cpu = measure(command, environ, server, SHORT)
                _, long_cpu = measure(command, environ, server, LONG)
                figures[name].append((first, short_cpu, (long_cpu - short_cpu) * 1e6 / (LONG - SHORT)))
    medians = {name: [median(column) for column in zip(*rows, strict=True)] for name, rows in figures.items()}
    medians["ratio"] = [ours / theirs for ours, theirs in zip(*medians.values(), strict=True)]
    print(f"{'':12}{'First token, s':>16}{'Short run, CPU s':>18}{'CPU ms/1k tokens':>18}")
    for name, (first, short_cpu, per_token) in medians.items():
        print(f"{name:12}{first:16.3f}{short_cpu:18.3f}{per_token:18.2f}")


if __name__ == "__main__":
    main()
