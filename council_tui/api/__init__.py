"""The council without a screen: what `council ask`, `council serve` and Python callers have in common."""
