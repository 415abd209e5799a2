"""What saving costs, and how start-up, the history and resuming grow. Run: python -m benchmarks.sessions"""

import asyncio
import os
import random
import signal
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from tempfile import TemporaryDirectory

import psutil

from council_tui.engine.events import Token
from council_tui.sessions.export import as_markdown
from council_tui.sessions.folder import new_path, path_of
from council_tui.sessions.index import Index
from council_tui.sessions.loading import open_session
from tests.scripted import Reply, ScriptedServer
from tests.sessions.saving import job, saved, saving
from tests.ssh.terminal import COUNCIL, CTRL_O, Terminal

SEATS = ("m1", "m2", "m3")
FLAGS = [flag for seat in SEATS for flag in ("-m", f"ollama/{seat}")]
WORDS = [random.Random(number).randbytes(3).hex() for number in range(5_000)]


def cpu_ms(work: Callable[[], object], times: int = 3) -> float:
    def once() -> float:
        began = time.process_time()
        work()
        return (time.process_time() - began) * 1000

    return min(once() for _ in range(times))


def app_cpu_ms(shows: str, *arguments: str, then: tuple[str, str] | None = None) -> float:
    """CPU until the app shows a text or, with `then`, from a key until it shows another. Best of three."""

    def once() -> float:
        with closing(Terminal((*COUNCIL, *arguments))) as app:
            process, before = psutil.Process(app.process.pid), 0.0
            app.sees(shows)
            if then:
                time.sleep(2)
                before = sum(process.cpu_times()[:2])
                app.type(then[0])
                app.sees(then[1])
            return (sum(process.cpu_times()[:2]) - before) * 1000

    return min(once() for _ in range(3))


def history() -> None:
    print(f"0 conversations: start {app_cpu_ms('Ask the council', *FLAGS):.0f} ms")
    log, have = path_of(asyncio.run(saved(job("Which?", *SEATS)))).read_bytes(), 1
    for count in (500, 5_000):
        for _ in range(count - have):
            new_path().write_bytes(log)
        have = count
        for cache in new_path().parent.glob("*.sqlite"):
            cache.unlink()
        with closing(Index()) as index:
            first, later = cpu_ms(index.listing, times=1), cpu_ms(index.listing)
            search = cpu_ms(partial(index.search, "nowhere"))
        start = app_cpu_ms("Ask the council", *FLAGS)
        screen = app_cpu_ms("Ask the council", *FLAGS, then=(CTRL_O, f"{count:,} conversations"))
        print(
            f"{count:,} conversations of {len(log):,} bytes: start {start:.0f} ms, "
            f"first listing {first:.0f} ms, later {later:.0f} ms, "
            f"history on screen {screen:.0f} ms, search {search:.0f} ms"
        )


def resuming() -> None:
    log = path_of(asyncio.run(saved(job("Question 0?", *SEATS, id="the-job")))).read_text()
    for count in (20, 200):
        numbers = range(1, count + 1)
        asked = (log.replace("the-job", f"{n}").replace("Question 0", f"Question {n}") for n in numbers)
        (path := new_path()).write_text("".join(asked))
        session, load = open_session(path.stem), cpu_ms(partial(open_session, path.stem))
        print(
            f"{count} questions, {session.size:,} bytes: load {load:.0f} ms, "
            f"--resume on screen {app_cpu_ms(f'Question {count}?', '--resume', path.stem):.0f} ms, "
            f"export {cpu_ms(partial(as_markdown, session.transcript)):.0f} ms"
        )


async def a_token() -> None:
    async with saving() as (_, log):
        tokens = [Token("p1", "word ")] * 1_000_000
        print(f"A token: {cpu_ms(lambda: [*map(log, tokens)]) / 1000:.2f} µs")


def leaving(server: ScriptedServer) -> None:
    server.script("m1", Reply("On and on. ", endless="text", delay=0.01))
    for number in (signal.SIGHUP, signal.SIGTERM):
        with closing(Terminal((*COUNCIL, *FLAGS))) as app:
            app.sees("Ask the council")
            app.type("Why?\r")
            app.sees("On and on.")
            began = time.monotonic()
            app.hang_up() if number == signal.SIGHUP else app.process.terminate()
            app.ended()
            print(f"Exit on {number.name} in mid-run: {time.monotonic() - began:.2f} s on the clock")


def main() -> None:
    with TemporaryDirectory() as folder, ScriptedServer() as server:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder, OLLAMA_BASE_URL=server.url)
        for seat in SEATS:
            server.script(seat, lambda _: Reply(" ".join(random.choices(WORDS, k=300)), pieces=3))
        asyncio.run(a_token())
        history()
        resuming()
        leaving(server)


if __name__ == "__main__":
    main()
