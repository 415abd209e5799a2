"""A border title or subtitle that is cheap to change in mid-stream."""

from rich.text import Text
from textual.content import Content, ContentText
from textual.geometry import Region
from textual.widget import Widget, _BorderTitle


class BorderLabel(_BorderTitle):
    """Repaints its own line of the border, where Textual's repaints the whole widget."""

    def __set__(self, widget: Widget, label: ContentText | None) -> None:
        if isinstance(label, Text):
            label = Content.from_rich_text(label)
        content = None if label is None else widget.render_str(label).expand_tabs(4).split()[0]
        old: Content | None = getattr(widget, self._internal_name, None)
        if content is old or (content is not None and old is not None and content.is_same(old)):
            return
        setattr(widget, self._internal_name, content)
        width, height = widget.outer_size
        y = 0 if self._internal_name == "_border_title" else height - 1
        widget.refresh(Region(0, y, width, 1).translate(-widget.content_offset))
