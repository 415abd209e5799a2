"""Panel: all seats answer at once, the answers are scored blind, and a chair writes the best one."""

from collections.abc import Sequence
from dataclasses import replace

from council_tui.common.text import one_line
from council_tui.engine.mode import Call, Mode, NoResult, Run, attendance, nobody_answered, together
from council_tui.engine.panel.entries import Entry, blinded, others_of, presented, quotations_of
from council_tui.engine.panel.planning import (
    CHAIRS,
    JUDGE,
    cast,
    is_judged,
    plan,
    rubric_of,
    synthesis_instructions,
)
from council_tui.engine.panel.ranking import order_of, ranked
from council_tui.engine.panel.result import PanelResult
from council_tui.engine.panel.scoring import Scoring
from council_tui.engine.panel.sheet import REASON_CHARACTERS
from council_tui.engine.prompts import paragraphs, prompt, quoted
from council_tui.engine.transcript import Turn


async def run(run: Run) -> PanelResult:
    job = run.job
    turns = await together(run.turn(Call(pid, "answer", prompt("panel.answer"))) for pid in job.seats_by_pid)
    if not (answers := [turn for turn in turns if turn.ok]):
        raise nobody_answered(turns)
    panel = _Panel(run, answers)
    if not is_judged(job, len(answers)):
        note = f"This is {answers[0].who.name}'s own answer, not the council's: it was not judged."
        return _with_answer(replace(panel.result, notes=(note,)), answers[0])
    if not (job.judge or turns[0].ok):
        panel.note(f"{turns[0].who.name} gave no answer, so {answers[0].who.name} chairs instead.")
    await (panel.peers_score() if job.review == "peers" else panel.chair_scores())
    return await panel.synthesis()


class _Panel:
    """What follows the answers. Each step publishes the result so far, which stays if the next one fails."""

    def __init__(self, run: Run, answers: Sequence[Turn]) -> None:
        self._run, job, rubric = run, run.job, rubric_of(run.job)
        self._entries = blinded(answers, job.id)
        self._scoring = Scoring(run, rubric)
        self._chairs = [JUDGE] if job.judge else [turn.who.pid for turn in answers[:CHAIRS]]
        """Who chairs, then who would stand in."""
        self._notes: list[str] = []
        self.result = PanelResult(
            rubric=rubric.name,
            criteria={each.key: each.name for each in rubric.criteria},
            review=job.review,
            answered=len(answers),
            asked=len(job.seats),
            attendance=attendance(len(answers), len(job.seats)),
        )

    def note(self, message: str) -> None:
        """Tell the user now, and again in the result."""
        self._notes.append(message)
        self._run.notice(message)

    async def chair_scores(self) -> None:
        self._show()
        while not await self._scoring.score(chair := self._chairs[0], self._entries):
            self._stand_in("gave no usable scores", self._scoring.faults[chair, 1])
        self._show()
        await self._in_reverse({chair: self._entries})

    async def peers_score(self) -> None:
        self._show()
        shares = {entry.pid: others_of(entry, self._entries) for entry in self._entries}
        scored = await together(self._scoring.score(pid, share) for pid, share in shares.items())
        if not any(scored):
            raise NoResult(
                f"No seat gave usable scores. {self._scoring.faults[self._entries[0].pid, 1]}", shares
            )
        self._show()
        await self._in_reverse({pid: shares[pid] for pid, ok in zip(shares, scored, strict=True) if ok})

    async def synthesis(self) -> PanelResult:
        scores = quoted("scores", _scores(self.result))
        task = paragraphs(presented(self._entries), scores, synthesis_instructions(self._run.job))
        while not (turn := await self._run.turn(Call(self._chairs[0], "synthesis", task, neutral=True))).ok:
            self._stand_in("wrote no final answer", turn.detail)
        return _with_answer(replace(self.result, chair=turn.who.pid, chair_name=turn.who.name), turn)

    async def _in_reverse(self, shares: dict[str, list[Entry]]) -> None:
        if self._run.job.both_orders:
            reverse = {pid: share[::-1] for pid, share in shares.items() if len(share) > 1}
            await together(self._scoring.score(pid, share, 2) for pid, share in reverse.items())
            self._show()

    def _stand_in(self, failure: str, cause: str) -> None:
        what = f"{self._name(self._chairs.pop(0))} {failure}"
        if not self._chairs:
            kept = "The seats' answers are kept, and can be judged again."
            raise NoResult(f"{what}. {cause} {kept}", (pid for pid, _ in self._scoring.faults))
        self.note(f"{what}, so {self._name(self._chairs[0])} chairs instead.")
        self._show()

    def _show(self) -> None:
        ranking, flipped = ranked(self._entries, self._scoring.by_label())
        passes = max((review.round for each in ranking for review in each.reviews), default=0)
        result = replace(
            self.result, ranking=ranking, order=order_of(ranking), flipped=flipped, passes=passes
        )
        self.result = replace(result, notes=(*self._notes, *self._doubts(result)))
        self._run.show(self.result)

    def _doubts(self, result: PanelResult) -> list[str]:
        doubts = [
            f"{self._name(pid)} gave no usable scores{' in reverse order' if round == 2 else ''}. {fault}"
            for (pid, round), fault in sorted(self._scoring.faults.items())
            if round == 2 or result.review == "peers"
        ]
        placed = {each.label for each in result.ranking}
        doubts += (
            f"Nobody scored {entry.label} ({entry.turn.who.name}), so it is not ranked."
            for entry in self._entries
            if placed and entry.label not in placed
        )
        own: dict[str, dict[str, None]] = {}
        for placing in result.ranking:
            for review in (review for review in placing.reviews if review.own_model):
                own.setdefault(review.name, {})[placing.label] = None
        doubts += (f"{name} scored its own model's answer: {', '.join(own[name])}." for name in own)
        return doubts + [f"{a} and {b} swapped places in reverse order: a tie." for a, b in result.flipped]

    def _name(self, pid: str) -> str:
        return self._run.participants[pid].name


def _scores(result: PanelResult) -> str:
    """The scoreboard as the chair is shown it, with no names."""
    lines = [prompt("panel.scores", top=result.top_total, order=result.order)]
    for placing in result.ranking:
        reason = one_line(placing.reviews[0].reason, REASON_CHARACTERS - 30)
        lines.append(f"{placing.label}: {placing.total}. {reason}".rstrip())
    return "\n".join(lines)


def _with_answer(result: PanelResult, turn: Turn) -> PanelResult:
    return replace(result, answer=turn.text, quotations=quotations_of(turn), cut_short=turn.hit_limit)


MODE = Mode(PanelResult, plan, run, cast, blind=True)
