"""Sizes and advice that several screens share."""

from council_tui.providers.embedded.download import DEFAULT_MODEL

STARTER_MODEL = "llama3.2"
POOR_ADVISER = "A model this small shows how a council works, but it is a poor adviser."
BETTER_MODELS = (
    f"For real advice, install Ollama (ollama.com) and pull a model such as {STARTER_MODEL}, "
    "or set OPENAI_API_KEY, ANTHROPIC_API_KEY or OPENROUTER_API_KEY and start again."
)


def size_words(size: float) -> str:
    """In decimal units, as Ollama and Hugging Face write them."""
    return f"{size / 1e9:,.1f} GB" if size >= 999.5e6 else f"{size / 1e6:.0f} MB"


def context_words(tokens: int | None) -> str:
    if not tokens or tokens < 1000:
        return str(tokens or "")
    thousands = round(tokens / (1024 if tokens % 1024 == 0 else 1000))
    return f"{thousands}K" if thousands < 1000 else f"{round(thousands / 1000, 1):g}M"


def download_words(model: str) -> str:
    """What the user agrees to by downloading an embedded model."""
    size = f"a {size_words(DEFAULT_MODEL.size)}" if model == DEFAULT_MODEL.id else "a"
    return f"{model} runs inside this app, after {size} download from Hugging Face."
