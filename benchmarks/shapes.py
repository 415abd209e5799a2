"""CPU for each frame of the Markdown view, early and late in replies of awkward shapes.

Run with `python benchmarks/shapes.py`. A frame here is `show` and the painting of the view's lines.
"""

import asyncio
import itertools
import json
import random
import time
from collections.abc import Callable
from statistics import mean

from textual.app import App, ComposeResult
from textual.geometry import Region

from council_tui.ui.markdown.view import MarkdownView, warm_up

CHARACTERS_A_FRAME = 28  # 200 tokens a second at 30 frames.
WORDS = "the a of to and in cache index query write table load service replica latency partition".split()  # noqa: SIM905
rng = random.Random(0)


def words(count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


def sentences(count: int) -> str:
    return " ".join(f"{words(5)} **{words(2)}** {words(4)} `{words(1)}`." for _ in range(count))


def code(lines: int) -> str:
    body = (f'    row{n} = db.get("{words(1)}", {n})' if n % 15 else f"def f{n}(db):" for n in range(lines))
    return "\n".join(["```python", *body, "```"])


def table(rows: int) -> str:
    body = (f"| {words(1)} | {n} | {words(rng.randint(1, 14))} |" for n in range(rows))
    return "\n".join(["| Option | Cost | Note |", "|---|--:|---|", *body])


def items(count: int, indent: str = "") -> str:
    return "\n".join(f"{indent}{n}. {sentences(1)}" for n in range(1, count + 1))


def mixed() -> str:
    """About 10,000 tokens."""
    sections = ((f"## {words(3)}", sentences(6), items(4), code(8), table(4)) for _ in range(33))
    return "\n\n".join(itertools.chain(*sections))


SHAPES = {
    "mixed, 10,000 tokens": mixed(),
    "code block, 2,000 lines": code(2_000),
    "endless paragraph": sentences(800),
    "table, 300 rows": table(300),
    "list, 1,000 items": items(1_000),
    "nested list, 500 items": f"- {words(3)}\n{items(500, '  ')}",
    "Chinese, one paragraph": "".join(chr(rng.randrange(0x4E00, 0x6000)) for _ in range(30_000)),
    "JSON on one line": "```json\n" + json.dumps({f"key{n}": words(6) for n in range(800)}),
}


class Pane(App[None]):
    CSS = "MarkdownView { border: round $primary; }"

    def compose(self) -> ComposeResult:
        self.view = MarkdownView()
        yield self.view

    def milliseconds(self, change: Callable[..., object], *args: object, **options: object) -> float:
        began = time.thread_time()
        change(*args, **options)
        self.view.render_lines(Region(0, 0, *self.view.outer_size))
        return (time.thread_time() - began) * 1_000

    def set_width(self, width: int) -> None:
        """Padding resizes the text at once, where the terminal's size would bring Textual's layout too."""
        self.view.styles.padding = (0, self.size.width - width, 0, 0)


async def measure(text: str) -> list[float]:
    app = Pane()
    async with app.run_test(size=(80, 24)):
        ends = range(0, len(text) + CHARACTERS_A_FRAME, CHARACTERS_A_FRAME)
        frames = [app.milliseconds(app.view.show, text[:end], live=True) for end in ends]
        resize = app.milliseconds(app.set_width, 53)
        finish = app.milliseconds(app.view.show, text, live=False)
        app.view.show("", live=False)
        at_once = app.milliseconds(app.view.show, text, live=False)
    tenth = len(frames) // 10
    # The first tenth is left out: the pane is still filling, and does not scroll.
    return [mean(frames[tenth : 2 * tenth]), mean(frames[-tenth:]), max(frames), resize, finish, at_once]


def main() -> None:
    warm_up()
    headings = ("early", "late", "worst", "resize", "finish", "at once")
    print(f"{'CPU ms':26}", *(f"{heading:>8}" for heading in headings))
    for name, text in SHAPES.items():
        print(f"{name:26}", *(f"{figure:8.2f}" for figure in asyncio.run(measure(text))))


if __name__ == "__main__":
    main()
