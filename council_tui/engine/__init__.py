"""The deliberation itself: no screen, no network and no user files."""
