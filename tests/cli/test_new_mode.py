"""A mode is one file and one line. This file is one."""

import sys
from dataclasses import dataclass

from council_tui.cli.main import main
from council_tui.engine.mode import Call, Mode, attendance, together
from council_tui.engine.modes import MODES
from council_tui.sessions.export import as_markdown
from council_tui.sessions.loading import open_session
from council_tui.ui.modes import view_of
from tests.cli.running import seats


@dataclass(frozen=True)
class Briefest:
    answer: str
    answered: int
    asked: int
    attendance: str

    def markdown(self):
        return f"Briefest: {self.answer}"

    def recap(self, named):
        return self.answer


def plan(job):
    return [Call(pid, "try", "Be brief.") for pid in job.seats_by_pid]


async def run(run):
    turns = await together(map(run.turn, plan(run.job)))
    texts = [turn.text for turn in turns if turn.ok]
    return Briefest(min(texts, key=len), len(texts), len(turns), attendance(len(texts), len(turns)))


MODE = Mode(Briefest, plan, run)


def test_a_new_mode_is_run_saved_exported_and_laid_out(server, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "council_tui.engine.modes.briefest", sys.modules[__name__])
    monkeypatch.setitem(MODES, "briefest", "All answer, and the briefest wins.")
    server.script("m1", "Bananas.")
    server.script("m2", "Figs.")

    assert main(["ask", "Which fruit?", "--mode", "briefest", *seats("m1", "m2")]) == 0
    assert capsys.readouterr().out == "Briefest: Figs.\n"
    session = open_session()
    assert session.last_run.result == Briefest("Figs.", 2, 2, "2 of 2 answered")
    assert "Briefest: Figs." in as_markdown(session.transcript)
    assert len(view_of("briefest").scene(session.last_run, 1).cards) == 2
