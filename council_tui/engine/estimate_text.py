"""An estimate as a person is shown it, at the gate and on the command line."""

from council_tui.common.text import markdown_table, markdown_text
from council_tui.engine.events import Estimate
from council_tui.engine.prices import dollars, price_label
from council_tui.engine.prompts import paragraphs
from council_tui.engine.seating import RETENTION_WORDS


def estimate_markdown(estimate: Estimate) -> str:
    if estimate.worst_case_usd is None:
        cost = "**The cost is unknown**, since a seat has no known price."
    else:
        cost = f"**Likely {dollars(estimate.likely_usd)}, worst case {dollars(estimate.worst_case_usd)}.**"
    seats = [
        (
            seat.name if seat.model.endswith(seat.name) else f"{seat.name} ({seat.model})",
            price_label(seat.price),
            dollars(seat.likely_usd),
            dollars(seat.worst_case_usd),
        )
        for seat in estimate.seats
    ]
    sources = dict.fromkeys(seat.price.source for seat in estimate.seats if seat.price and seat.price.source)
    hosts = (
        f"- {markdown_text(host)}: {RETENTION_WORDS[estimate.retention[host]]}" for host in estimate.hosts
    )
    sent = (
        f"Your text and {markdown_text('; '.join(estimate.files))} go" if estimate.files else "Your text goes"
    )
    return paragraphs(
        cost,
        markdown_table(("Metered seat", "In / out, a million", "Likely", "Worst case"), seats),
        "\n".join([f"{sent} to:", *hosts]),
        *map(markdown_text, estimate.notices),
        f"*Prices: {markdown_text(', '.join(sources))}.*" if sources else "",
    )
