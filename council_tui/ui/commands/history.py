"""The history, exporting, and the predictions."""

from council_tui.engine.transcript import Transcript
from council_tui.ui.app import CouncilApp


async def history(app: CouncilApp, query: str) -> None:
    from council_tui.ui.history.resuming import open_by_id
    from council_tui.ui.history.screen import HistoryScreen

    def deleted(session_id: str) -> None:
        if session_id == app.keeper.session_id:
            app.controller.open(Transcript())  # Or the next question would save it all again.

    if app.screen is app.main and (
        chosen := await app.push_screen_wait(HistoryScreen(app.keeper.session_id, query, deleted))
    ):
        await open_by_id(app, chosen)


async def export(app: CouncilApp, path: str) -> None:
    from council_tui.ui.history import exporting

    await exporting.export(app, app.controller.council.transcript, app.keeper.session_id, "", path)


async def predictions(app: CouncilApp, _: str) -> None:
    from council_tui.ui.predictions.screen import PredictionsScreen

    await app.keeper.verdicts.written()
    if app.screen is not app.main:
        return
    chosen = await app.push_screen_wait(PredictionsScreen(app.keeper.predictions))
    await app.keeper.count_due()
    if chosen and chosen != app.keeper.session_id:
        from council_tui.ui.history.resuming import open_by_id

        await open_by_id(app, chosen)
