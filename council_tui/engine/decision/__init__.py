"""The parts of Decision mode: its claim, its replies, its arithmetic and its result."""
