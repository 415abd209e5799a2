"""Accuracy and CPU time of the convergence measure.

Run `python -m benchmarks.similarity [PAIRS.jsonl]...`. Each line of such a file is an object with
`a`, `b`, `same` and, optionally, `question`. With no file, the project's own pairs are scored.
"""

import json
import sys
import time
from itertools import combinations
from pathlib import Path
from statistics import median

from council_tui.engine.convergence.camps import camps
from council_tui.engine.convergence.measure import THRESHOLD, similarity
from council_tui.engine.convergence.positions import position_of
from tests.convergence.labelled_pairs import BATCHES, Pair, read_pairs

QUESTION = "Postgres or DynamoDB for this new service?"
POSITIONS = [
    template.format(option)
    for option in ("Postgres", "DynamoDB")
    for template in (
        "Use {}.",
        "{} is the right choice for the new service.",
        "Choose {}, because the team already knows it well.",
        "We should not use {}.",
        "Use {} only if writes stay under 10,000 a second.",
        "{}; it is simpler to run and cheap at our scale.",
    )
]


def read_jsonl(path):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Pair(row.get("question", ""), row["same"], "", row["a"], row["b"]) for row in rows]


def report_accuracy(name, pairs):
    converged = [pair.same for pair in pairs if similarity(pair.a, pair.b, pair.question) >= THRESHOLD]
    same = sum(pair.same for pair in pairs)
    print(
        f"{name:24} false {converged.count(False)} of {len(pairs) - same}, found {sum(converged)} of {same}"
    )


def report_time(name, work, runs=9):
    """`work` gets the number of the run, with which it makes its input new to every cache."""
    times = []
    for run in range(runs):
        start = time.process_time()
        work(run)
        times.append(time.process_time() - start)
    print(f"{name:44} {median(times) * 1000:7.1f} ms")


def compare_all(run):
    for a, b in combinations(POSITIONS, 2):
        similarity(a + " " * run, b + " " * run, QUESTION)


def main():
    report_time("first call, which loads the word lists", lambda _: similarity("Yes", "No", QUESTION), runs=1)
    report_time("12 new positions against each other", compare_all)
    essay = " ".join(f"word{index}" for index in range(10_000))
    report_time("two positions of 10,000 words", lambda run: similarity(f"{run} {essay}", f"{essay} {run}"))
    longest = " ".join(POSITIONS * 6)[:1_990]
    report_time(
        "two of the longest that are read",
        lambda run: similarity(f"{run} {longest}", f"{longest} {run}", QUESTION),
    )
    reply = "The position is not stated on this line.\n" * 25_000
    report_time("searching a 1 MB reply for its position", lambda _: position_of(reply))
    # Everyone but one rival agrees with each seat, which gives 256 largest camps.
    matrix = [[float(i == j or i // 2 != j // 2) for j in range(16)] for i in range(16)]
    report_time("camps of 16 seats", lambda _: camps(matrix))

    for path in map(Path, sys.argv[1:]):
        report_accuracy(path.name, read_jsonl(path))
    for path in [] if sys.argv[1:] else BATCHES:
        report_accuracy(path.name, read_pairs(path))


if __name__ == "__main__":
    main()
