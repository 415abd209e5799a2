"""The parts of the main screen. Each is shown its state, and draws it."""
