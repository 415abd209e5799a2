"""The app beside Textual's stock Markdown widget, in turn, in one run: make bench [ARGS="4x200 start"]"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

CPU, BYTES, LAG, ECHO = "cpu_ms_per_1k_tokens", "bytes_per_token", "lag_p95_ms", "echo_p95_ms"
DRAIN, MEMORY, START, IDLE = "drain_s", "rss_mb", "startup_s", "idle_bytes_per_s"
BASELINE_TRIES = 3


@dataclass
class Load:
    streams: int
    rate: int = 200
    tokens: int = 1000
    targets: dict[str, float | None] = field(default_factory=dict)
    """The figures to print, each with the most that ours may be of the baseline's."""
    flags: tuple[str, ...] = ()


LOADS = {
    "1x200": Load(1, targets={CPU: 1 / 4, BYTES: 1 / 4, LAG: None, MEMORY: None, IDLE: 0}),
    "4x50": Load(4, 50, 250, {CPU: 1 / 3, BYTES: 0.4, LAG: None}),
    "4x200": Load(4, targets={CPU: 1 / 3, BYTES: None, LAG: 1 / 4, ECHO: 1 / 4}),
    "8x1000": Load(8, 1000, 3000, {CPU: 1 / 5, LAG: 1 / 20, DRAIN: 1 / 20, MEMORY: 1 / 2}),
    "1x1000": Load(1, 1000, 10_000, {CPU: 1 / 4, BYTES: None, LAG: None}),
    "slow-link": Load(4, targets=dict.fromkeys((ECHO, LAG, DRAIN, "read_late_s")), flags=("--link", "32768")),
    "start": Load(0, targets={START: 1.25}, flags=("--submit=",)),
    "start-hanging": Load(0, targets={START: 1.25}, flags=("--submit=", "--hang")),
}


def measure(load: Load, ready: str, command: list[str]) -> dict[str, float]:
    sizes = ["--streams", load.streams, "--rate", load.rate, "--tokens", load.tokens, *load.flags]
    bench = [sys.executable, "-m", "benchmarks.termbench", *map(str, sizes), "--ready", ready, "--", *command]
    return json.loads(subprocess.run(bench, capture_output=True, text=True, check=False).stdout)


def ours(load: Load) -> dict[str, float]:
    seats = [word for n in range(max(load.streams, 1)) for word in ("-m", f"ollama/m{n + 1}")]
    mode = "panel" if load.streams > 1 else "roundtable"
    result = measure(load, "Roster", [str(Path(sys.executable).with_name("council")), *seats, "--mode", mode])
    if not result["finished"]:
        raise SystemExit(f"The app did not finish: {result}")
    return result


def baseline(load: Load) -> dict[str, float]:
    """Under the heaviest load it sometimes never shows a last word, and that run is repeated."""
    command = [sys.executable, str(Path(__file__).with_name("stock_grid.py")), str(max(load.streams, 1))]
    for _ in range(BASELINE_TRIES):
        if (result := measure(load, "Ready", command))["finished"]:
            return result
    raise SystemExit(f"The baseline did not finish: {result}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loads", nargs="*", metavar="LOAD", help=", ".join(LOADS))
    parser.add_argument("--runs", type=int, default=3, help="the figures are medians of this many")
    args = parser.parse_args()
    print("| Load | Figure | council | Baseline | Ratio | Target |\n|---|---|---|---|---|---|")
    for name in args.loads or LOADS:
        load = LOADS[name]
        pairs = [(ours(load), baseline(load)) for _ in range(args.runs)]
        for figure, most in load.targets.items():
            mine, theirs = (median(run[figure] for run in runs) for runs in zip(*pairs, strict=True))
            ratio = f"{mine / theirs:.3f}" if theirs else ""
            target = "" if most is None else f"{most:.2f}: {'met' if mine <= most * theirs else 'MISSED'}"
            print(f"| {name} | {figure} | {mine:g} | {theirs:g} | {ratio} | {target} |", flush=True)


if __name__ == "__main__":
    main()
