"""Several language models deliberate on your question."""

__version__ = "0.1.0"
