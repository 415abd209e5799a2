"""Decision on screen: a form, then a card for each voice under the spread of their scores."""

from typing import TYPE_CHECKING

from council_tui.engine.job import Job
from council_tui.ui.decision.banner import banner
from council_tui.ui.decision.cards import scene
from council_tui.ui.modes import ModeView

if TYPE_CHECKING:
    from council_tui.ui.app import CouncilApp


async def prepare(app: "CouncilApp", job: Job) -> Job | None:
    from council_tui.ui.decision.form import complete_job

    return await complete_job(app, job)


VIEW = ModeView(scene, banner=banner, prepare=prepare)
