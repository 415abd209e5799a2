"""The parts of Panel mode: blinding, score sheets, the ranking and the result."""
