"""CPU time of the prediction log and the Brier view, in ms. Run: python -m benchmarks.predictions"""

import asyncio
import gc
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from textual.app import App
from textual.pilot import Pilot

from council_tui.predictions import PredictionLog, audit, to_csv
from council_tui.ui.predictions.screen import PredictionsScreen
from tests.predictions.samples import TODAY, many, prediction, write_log

COUNTS = (10, 1_000, 10_000)
RUNS = 5

timings: defaultdict[str, defaultdict[int, list[float]]] = defaultdict(lambda: defaultdict(list))


@contextmanager
def timed(name: str, count: int) -> Iterator[None]:
    start = time.process_time()
    yield
    timings[name][count].append(1000 * (time.process_time() - start))


def time_log(path: Path, count: int, run: int) -> PredictionLog:
    log = PredictionLog(path)
    with timed("read the log and count what is due", count):
        log.due_count()
    with timed("count again", count):
        log.due_count()
    with timed("log a verdict", count):
        log.record(prediction(f"new-{run}"))
    with timed("audit", count):
        audit(log.load().records)
    with timed("export", count):
        to_csv(log.load().records)
    return log


async def settle(pilot: Pilot[None]) -> None:
    """Wait for work that is put off until after a redraw, so that it counts against its cause."""
    for _ in range(3):
        await pilot.pause(0.05)


async def time_view(log: PredictionLog, count: int, width: int, height: int) -> None:
    gc.collect()  # The app of the run before is not this one's cost.
    app: App[None] = App()
    async with app.run_test(size=(width, height)) as pilot:
        await settle(pilot)
        with timed(f"{width}x{height}: open the whole view", count):
            with timed(f"{width}x{height}: draw the list", count):
                await app.push_screen(screen := PredictionsScreen(log, today=lambda: TODAY))
                drawn = asyncio.Event()
                screen.call_after_refresh(drawn.set)
                await drawn.wait()
            await settle(pilot)
        for name, keys in (("move down", ["down"]), ("resolve", ["y"]), ("start a search", ["slash", "r"])):
            with timed(f"{width}x{height}: {name}", count):
                await pilot.press(*keys)
                await settle(pilot)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for count in COUNTS:
            write_log(path := Path(folder, f"{count}.jsonl"), many(count, seed=count))
            for run in range(RUNS):
                log = time_log(path, count, run)
                for size in ((80, 24), (160, 48)):
                    asyncio.run(time_view(log, count, *size))
    print(f"{'Predictions':36}" + "".join(f"{count:>8,}" for count in COUNTS))
    for name, by_count in timings.items():
        print(f"{name:36}" + "".join(f"{median(by_count[count]):8.1f}" for count in COUNTS))


if __name__ == "__main__":
    main()
