"""Markdown laid out for a terminal, with none of its text left out."""

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.table import Table


class _FoldingTable(TableElement):
    """Rich would cut a long word, such as a model's name, short."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"table_open": _FoldingTable}


def laid_out(text: str, stderr: bool) -> str:
    block = _Markdown("", hyperlinks=False, code_theme="ansi_dark")
    # Rich's own parser drops whatever looks like HTML, such as the <T> of List<T>.
    block.parsed = MarkdownIt("js-default").parse(text)
    terminal = Console(stderr=stderr)
    with terminal.capture() as captured:
        terminal.print(block)
    return captured.get()
