"""Streaming Markdown whose cost per frame does not grow with the text.

Source becomes entries (`entries`, `stream`), entries become rows when they come into sight (`page`),
and the `view` paints the rows that changed.
"""
