"""`council_tui.ask` and `council_tui.deliberate`."""

from collections.abc import (
    AsyncGenerator,
    AsyncIterator,
    Callable,
    Collection,
    Coroutine,
    Generator,
    Mapping,
    Sequence,
)
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, wraps
from os import PathLike
from types import UnionType
from typing import Any, ParamSpec

from council_tui.api.attaching import Attachment, load_all
from council_tui.api.keeping import keeping
from council_tui.api.options import Approver, Options
from council_tui.api.own_provider import OwnProvider, Provider
from council_tui.api.streaming import Streaming
from council_tui.common.errors import UsageError
from council_tui.common.text import clean_lines
from council_tui.engine.council import Council
from council_tui.engine.decision.result import DecisionResult
from council_tui.engine.domains import Domain, Voice
from council_tui.engine.events import Done, Estimate, Event, TurnFailed
from council_tui.engine.gate import Refused
from council_tui.engine.job import Job
from council_tui.engine.mode import NoResult
from council_tui.engine.prices import dollars
from council_tui.engine.rubrics import Rubric
from council_tui.engine.seats import Seat
from council_tui.settings.config import load_config
from council_tui.wiring import close_providers, council_for, providers_for

P = ParamSpec("P")


def _is_pair(value: object, second: type) -> bool:
    match value:
        case (str(), held):
            return isinstance(held, second)
    return False


_KINDS: dict[str, tuple[type | UnionType, str]] = {
    "question": (str, "a text"),
    **dict.fromkeys(("mode", "council"), (str | None, "its name")),
    **dict.fromkeys(("judge", "oracle"), (str | Seat | None, '"provider/model" or a Seat')),
    "rubric": (str | Rubric | None, "its name"),
    "domain": (str | Domain | None, "a name or a Domain"),
    "providers": (Mapping, "a dict, by name"),
}
_ITEMS: dict[str, tuple[Callable[[object], bool], str]] = {
    "seats": (lambda each: isinstance(each, str | Seat), '"provider/model" or Seat'),
    "options": (lambda each: isinstance(each, str), "texts"),
    "history": (lambda each: _is_pair(each, str), "(question, answer) pairs"),
    "attach": (
        lambda each: isinstance(each, str | PathLike) or _is_pair(each, bytes),
        "paths, URLs or (name, bytes)",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Question(Options):
    """Put a question to a council, in any mode. Await it for the result, or iterate over it for the events.

    A metered seat raises `Refused` unless `max_cost` or `approve` allows it. Nothing is written to disk
    unless `save` is true. docs/python.md describes every option.
    """

    question: str = field(kw_only=False)
    attach: Sequence[Attachment] = ()
    history: Sequence[tuple[str, str]] = ()
    """Earlier questions with their answers, oldest first."""
    providers: Mapping[str, Provider] = field(default_factory=dict)
    approve: bool | Approver | None = None
    save: bool = False

    def __post_init__(self) -> None:
        for option in (*_ITEMS, "providers"):
            if getattr(self, option) is None:
                object.__setattr__(self, option, () if option in _ITEMS else {})

    async def prepare(self) -> tuple[Council, Job]:
        self._check_types()
        config = load_config()
        own = {name: OwnProvider(name, provider) for name, provider in self.providers.items()}
        council = council_for(providers_for(config) | own, self.gate(self.approve))
        council.preamble = [(clean_lines(asked), clean_lines(said)) for asked, said in self.history]
        job = self.job(self.question, council.providers, config.safe)
        with self.blaming("attach"):
            return council, replace(job, documents=await load_all(self.attach, job.send_pdf))

    def _check_types(self) -> None:
        """A chat message would otherwise pass for a pair in `history`, and its keys be sent as the words."""
        for option, (kind, words) in _KINDS.items():
            if not isinstance(getattr(self, option), kind):
                raise UsageError(f"{option}: Give {words}.")
        for option, (fits, words) in _ITEMS.items():
            items = getattr(self, option)
            if isinstance(items, str) or not (isinstance(items, Collection) and all(map(fits, items))):
                raise UsageError(f"{option}: Give a list of {words}, even of one.")


class Asking(Coroutine[Any, Any, Any]):
    """A run that starts when it is awaited or iterated over. Leaving the loop stops its calls.

    After `break` they stop within moments. With `async with`, they have stopped when the block ends.
    """

    def __init__(self, question: Question) -> None:
        self._question = question
        self._started = False

    def __aiter__(self) -> AsyncGenerator[Event, None]:
        if self._started:
            raise UsageError("This run has already started. Call ask again for another.")
        self._started = True
        # The generator is not kept here: dropping the last reference to it is what stops the run.
        return _events(self._question)

    async def __aenter__(self) -> AsyncIterator[Event]:
        self._entered = self.__aiter__()
        return self._entered

    async def __aexit__(self, *_: object) -> None:
        await self._entered.aclose()

    # Being a whole coroutine lets it be given to asyncio.run and create_task.

    def __await__(self) -> Generator[Any, None, Any]:
        return self._coroutine.__await__()

    def send(self, value: Any, /) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    @cached_property
    def _coroutine(self) -> Coroutine[Any, Any, Any]:
        return self._result()

    async def _result(self) -> Any:
        async with self as events:
            *failures, done = [event async for event in events if isinstance(event, TurnFailed | Done)]
        assert isinstance(done, Done)
        if done.result is None:
            # The caller has seen none of the events that gave the causes.
            causes = dict.fromkeys(each.message for each in failures if each.message not in done.message)
            raise NoResult(" ".join([done.message, *causes]))
        return done.result


async def _events(question: Question) -> AsyncGenerator[Event, None]:
    council, job = await question.prepare()
    estimate = None
    async with AsyncExitStack() as stack:
        stack.push_async_callback(close_providers, council.providers)
        stack.enter_context(keeping(council, job, question.save))
        stream = await stack.enter_async_context(Streaming(council, job))
        while events := await stream.take():
            for event in events:
                if isinstance(event, Estimate):
                    estimate = event
                elif isinstance(event, Done) and estimate:
                    raise _refusal(event, estimate)
                else:
                    yield event


def _refusal(done: Done, estimate: Estimate) -> Refused:
    remedy = f" Its worst case is {dollars(estimate.worst_case_usd)}. Pass max_cost or approve to run it."
    return Refused(done.message + (remedy if done.status == "declined" else ""), estimate, done.status)


def _starting(shape: Callable[P, Question]) -> Callable[P, Asking]:
    """A function with the fields of `shape` for its parameters, so that they are listed only once."""

    @wraps(shape, assigned=["__doc__"], updated=[])
    def ask(*args: P.args, **options: P.kwargs) -> Asking:
        return Asking(shape(*args, **options))

    return ask


ask = _starting(Question)


async def deliberate(
    decision: str,
    *,
    context: str | None = None,
    domain: str | Domain | None = None,
    seats: Sequence[str | Seat] = (),
    custom_voices: Sequence[Voice | Mapping[str, str]] = (),
    oracle: str | Seat | None = None,
    safe: bool = False,
    **options: Any,
) -> DecisionResult:
    """Have a domain's voices judge a decision. Further `options` are those of `ask`."""
    result: DecisionResult = await ask(
        decision,
        mode="decision",
        context=context,
        domain=domain,
        seats=seats,
        custom_voices=custom_voices,
        oracle=oracle,
        safe=safe,
        **options,
    )
    return result
