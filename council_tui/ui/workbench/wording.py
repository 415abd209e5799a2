"""Sizes and advice that several screens share."""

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
    return f"{round(tokens / (1024 if tokens % 1024 == 0 else 1000))}K"
