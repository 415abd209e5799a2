"""`council ask`: one run, with no screen."""

import asyncio
import signal
import sys
from argparse import Namespace
from contextlib import suppress
from dataclasses import dataclass, fields, replace

from council_tui.api.keeping import keeping
from council_tui.api.options import Options
from council_tui.cli.ask_progress import ProgressPrinter
from council_tui.cli.ask_result import ResultPrinter
from council_tui.cli.console import DIM, Console, cannot_write
from council_tui.common import limits
from council_tui.common.errors import UsageError
from council_tui.common.validation import to_json
from council_tui.documents.document import Document
from council_tui.engine.council import Council
from council_tui.engine.events import Done, Event, Status, record_of
from council_tui.engine.job import Job
from council_tui.settings.config import load_config
from council_tui.settings.lineup import Lineup
from council_tui.settings.memory import recall
from council_tui.wiring import close_providers, council_for, providers_for

_EXITS: dict[Status, int] = {"ok": 0, "declined": 3, "capped": 3}
_FLAGS = {"seats": "-m", "options": "--option", "user_score": "--my-score", "question": "QUESTION"}
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@dataclass(frozen=True, kw_only=True)
class Flags(Options):
    def spelt(self, option: str) -> str:
        return _FLAGS.get(option, f"--{option.replace('_', '-')}")

    def fallback(self) -> Lineup:
        if not (last := recall().lineup).seats:
            raise UsageError(
                "There are no seats. Name some, as in -m ollama/llama3.2, use --council NAME, "
                "or run council once to choose a roster."
            )
        return last


def run(args: Namespace) -> int:
    given = {each.name: getattr(args, each.name, None) for each in fields(Flags)}
    flags = Flags(**{name: value for name, value in given.items() if value is not None})
    config, sources = load_config(), args.attach or []
    if args.resume is not None:
        raise UsageError("--resume opens the app, and cannot go with ask. Leave one of them out.")
    if [args.question, *sources].count("-") > 1:
        raise UsageError("Standard input can be read only once. Give - as the question or to one --attach.")
    council = council_for(providers_for(config), flags.gate(args.yes or None))
    job = flags.job(
        _piped_question() if args.question == "-" else args.question, council.providers, config.safe
    )
    attachments = [_piped(limits.ATTACHMENT_BYTES) if source == "-" else source for source in sources]
    return asyncio.run(_Command(council, args.json).run(job, attachments, config.save and not args.no_save))


class _Command:
    def __init__(self, council: Council, as_json: bool) -> None:
        self._council, self._as_json = council, as_json
        self._console = Console(council.cancel)
        self._signal = 0
        self._loading: asyncio.Task[tuple[Document, ...]] | None = None

    async def run(self, job: Job, attachments: list[str | bytes], save: bool) -> int:
        for each in _STOP_SIGNALS:
            # nohup ignores SIGHUP on purpose, and Windows has no such handlers.
            if each.name != "SIGHUP" or signal.getsignal(each) != signal.SIG_IGN:
                with suppress(NotImplementedError):
                    asyncio.get_running_loop().add_signal_handler(each, self._stop, each)
        try:
            if attachments:
                self._loading = asyncio.create_task(self._load(attachments, job.send_pdf))
                job = replace(job, documents=await self._loading)
            done = await self._ask(job, save)
        except asyncio.CancelledError:
            done = Done("cancelled", "Stopped.")
            if self._as_json:
                self._print_json(done)
        finally:
            await close_providers(self._council.providers)
        return self._exit_status(done)

    async def _ask(self, job: Job, save: bool) -> Done:
        council, console = self._council, self._console
        if self._signal:
            raise asyncio.CancelledError
        with (
            keeping(council, job, save) as session_id,
            console.watching_the_reader(asyncio.get_running_loop()),
        ):
            # Printers go first, so that an event is out before any notice that keeping it gives rise to.
            council.listeners[:0] = (
                [self._print_json]
                if self._as_json
                else [ResultPrinter(console), ProgressPrinter(console, council.transcript, session_id)]
            )
            return await council.ask(job)

    async def _load(self, attachments: list[str | bytes], keep_pdf: bool) -> tuple[Document, ...]:
        from council_tui.api.attaching import load_all

        sources = [("standard input", each) if isinstance(each, bytes) else each for each in attachments]
        with Flags().blaming("attach"):
            documents = await load_all(sources, keep_pdf)
        for document in documents:
            self._console.note(document.summary, DIM)
        return documents

    def _stop(self, number: int) -> None:
        self._signal = number
        self._council.cancel()
        if self._loading:
            self._loading.cancel()

    def _print_json(self, event: Event) -> None:
        self._console.write(to_json(record_of(event)) + "\n")

    def _exit_status(self, done: Done) -> int:
        if isinstance(failure := self._console.failure, BrokenPipeError):
            return 1
        if failure and not self._signal:
            raise cannot_write(failure)
        if done.status == "declined":
            self._console.note(f"council: {done.message}\nApprove it with --max-cost USD, or with --yes.")
        elif done.message:
            self._console.note(f"council: {done.message}")
        return (
            128 + (self._signal or signal.SIGINT)
            if done.status == "cancelled"
            else _EXITS.get(done.status, 1)
        )


def _piped(most: int) -> bytes:
    """Standard input, up to one byte more than `most`."""
    if sys.stdin is None:
        raise UsageError("Standard input is closed. Pipe the text in, or give it as an argument.")
    if sys.stdin.isatty():
        print("Type the text, then ctrl+d on a line of its own.", file=sys.stderr)
    return sys.stdin.buffer.read(most + 1)


def _piped_question() -> str:
    most = limits.QUESTION_CHARACTERS * 4
    if len(data := _piped(most)) > most:
        raise UsageError(
            f"Standard input is over {limits.QUESTION_CHARACTERS:,} characters. Pass it with --attach -."
        )
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(
            f"Standard input is not UTF-8 text (at byte {error.start + 1:,}). "
            "Convert it, as with iconv, or pass a PDF with --attach -."
        ) from None
