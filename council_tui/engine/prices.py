"""What tokens cost."""

from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_UP, Context, Decimal

_MILLION = 1_000_000


@dataclass(frozen=True)
class Usage:
    """Tokens of one call. The three kinds of input do not overlap; output includes reasoning."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cached_tokens + self.cache_write_tokens


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens. A cache rate that is not given is the input rate."""

    input: Decimal
    output: Decimal
    cached: Decimal | None = None
    cache_write: Decimal | None = None
    source: str = ""
    """Where the price comes from, as `your setting` or `list price of gpt-5.4`."""
    tiers: tuple[tuple[int, "Price"], ...] = ()
    """Dearer rates, each for prompts longer than its number of tokens, in rising order."""

    @property
    def free(self) -> bool:
        return not (self.input or self.output or self.tiers)

    def cost(self, usage: Usage) -> Decimal:
        rates = self._rates_for(usage.prompt_tokens)
        return (
            usage.input_tokens * rates.input
            + usage.cached_tokens * (rates.input if rates.cached is None else rates.cached)
            + usage.cache_write_tokens * (rates.input if rates.cache_write is None else rates.cache_write)
            + usage.output_tokens * rates.output
        ) / _MILLION

    def worst_case(self, prompt_tokens: int, output_tokens: int) -> Decimal:
        """The cost if every prompt token is billed in the dearest way."""
        return max(
            self.cost(Usage(prompt_tokens, output_tokens)),
            self.cost(Usage(0, output_tokens, cache_write_tokens=prompt_tokens)),
            self.cost(Usage(0, output_tokens, cached_tokens=prompt_tokens)),
        )

    def _rates_for(self, prompt_tokens: int) -> "Price":
        return next((rates for start, rates in reversed(self.tiers) if prompt_tokens > start), self)


FREE = Price(Decimal(0), Decimal(0))


def price_label(price: Price | None) -> str:
    """`free`, `$3 / $15` or `price unknown`."""
    if price is None:
        return "price unknown"
    return "free" if price.free else f"${price.input.normalize():f} / ${price.output.normalize():f}"


def dollars(amount: Decimal | None) -> str:
    """An amount to show. It is rounded up, so that a charge never looks smaller than it is."""
    if amount is None:
        return "unknown"
    step = Decimal("0.0001") if 0 < amount < Decimal("0.1") else Decimal("0.01")
    return f"${amount.quantize(step, ROUND_UP, Context(MAX_PREC)):,}"
