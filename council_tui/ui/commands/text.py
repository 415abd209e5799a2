"""Finding, copying and saving the text of a pane."""

from council_tui.common.errors import UsageError
from council_tui.common.text import counted, one_line
from council_tui.ui import clipboard
from council_tui.ui.app import CouncilApp
from council_tui.ui.dialogs import AskText, Choose, save_text
from council_tui.ui.markdown.code_blocks import code_blocks


async def copy(app: CouncilApp, _: str) -> None:
    await _copy(app, app.main.get_selected_text() or _text(app))


async def copy_code(app: CouncilApp, _: str) -> None:
    if not (blocks := code_blocks(_text(app))):
        raise UsageError("This pane has no code block. /copy copies all of it.")
    labels = {
        str(at): one_line(f"{block.language or 'text'}: {block.code}", 64) for at, block in enumerate(blocks)
    }
    if chosen := "0" if len(blocks) == 1 else await app.push_screen_wait(Choose("Copy which block?", labels)):
        await _copy(app, blocks[int(chosen)].code)


async def write(app: CouncilApp, name: str) -> None:
    await save_text(app, _text(app) + "\n", name or "answer.md")


async def find(app: CouncilApp, needle: str) -> None:
    pane = app.main.stage.pane
    needle = await AskText(f"Find in {pane.card.title}").unless_given(app, needle)
    count = pane.find(needle)
    app.main.stage.step(0)
    if needle:
        more = f" {app.keymap.short('find-next')} goes to the next." if count > 1 else ""
        app.tell(f"Found {counted(count, 'time')}.{more}" if count else "Not found in this pane.")


def find_next(app: CouncilApp, _: str) -> None:
    app.main.stage.pane.find_next()


def find_previous(app: CouncilApp, _: str) -> None:
    app.main.stage.pane.find_next(backwards=True)


def _text(app: CouncilApp) -> str:
    """What the pane shows, less our own notes under a reply."""
    pane = app.main.stage.pane
    turn = pane.card.turn
    return turn.text if turn and turn.text and pane.text.startswith(f"{turn.text}\n\n---") else pane.text


async def _copy(app: CouncilApp, text: str) -> None:
    app.tell(f"{await clipboard.copy(app, text)} /write saves to a file instead.")
